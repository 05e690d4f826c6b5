import { strToU8, zipSync } from 'fflate';

const MAIN = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
const RELATIONSHIPS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const EPOCH_MS = Date.UTC(1899, 11, 30);

function renderCell(value, reference) {
  if (value?.xml) return value.xml.replace('<c', `<c r="${reference}"`);
  if (value instanceof Date) return `<c r="${reference}" s="1"><v>${(value - EPOCH_MS) / 86_400_000}</v></c>`;
  if (typeof value === 'number') return `<c r="${reference}"><v>${value.toPrecision(17)}</v></c>`;
  return value ? `<c r="${reference}" t="inlineStr"><is><t>${value}</t></is></c>` : '';
}

/** An .xlsx file with one sheet. `padding` is added to the sheet's XML. */
export function buildWorkbook(rows, padding = '') {
  const data = rows.map((cells, row) => {
    const rendered = cells.map((value, column) => renderCell(value, String.fromCharCode(65 + column) + (row + 1)));
    return `<row r="${row + 1}">${rendered.join('')}</row>`;
  });
  const parts = {
    'xl/workbook.xml': `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONSHIPS}"><sheets><sheet name="A" sheetId="1" r:id="r1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Type="${RELATIONSHIPS}/worksheet" Target="worksheets/sheet1.xml"/><Relationship Id="r2" Type="${RELATIONSHIPS}/styles" Target="styles.xml"/></Relationships>`,
    'xl/styles.xml': `<styleSheet xmlns="${MAIN}"><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
    'xl/worksheets/sheet1.xml': `<worksheet xmlns="${MAIN}"><sheetData>${data.join('')}</sheetData>${padding}</worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), { level: 1 });
}
