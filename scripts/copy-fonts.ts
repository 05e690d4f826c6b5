// Copies the two fonts that PDFs use into dist/fonts, so that the package of 18 weights is not a runtime dependency.
import { copyFile, mkdir } from 'node:fs/promises';
import { basename } from 'node:path';

const SOURCE_DIRECTORY = new URL('.', import.meta.resolve('@expo-google-fonts/noto-sans/package.json'));
const OUTPUT_DIRECTORY = new URL('../dist/fonts/', import.meta.url);
const FILES = ['400Regular/NotoSans_400Regular.ttf', '600SemiBold/NotoSans_600SemiBold.ttf', 'LICENSE_FONT'];

await mkdir(OUTPUT_DIRECTORY, { recursive: true });
for (const file of FILES) await copyFile(new URL(file, SOURCE_DIRECTORY), new URL(basename(file), OUTPUT_DIRECTORY));
