/** A fault in how Tillgate was started or called. Its message says the fix, and is printed without a stack. */
export class SetupError extends Error {}

/** Another process has the embedded database there. */
export class FolderInUse extends SetupError {}
