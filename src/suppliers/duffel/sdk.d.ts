// The SDK declares `@duffel/api/types` inside its main typings. Only those types are used: it is not loaded at run time.
/// <reference types="@duffel/api" />
