import { CsvError, parse } from "csv-parse/sync";
import { UserError } from "../../common/user-error.ts";
import { type ColumnChoices, columnsOf } from "../columns.ts";

export interface Row {
  line: number;
  cells: string[];
}

interface Header {
  delimiter: string;
  /** Where in the text its last line ends. */
  end: number;
  cells: string[];
  /** How many fields it names. */
  known: number;
  titled: boolean;
}

const DELIMITERS = [",", ";", "\t", "|"];
const ROWS_SEARCHED = 50;
const CHARS_SEARCHED = 100_000;

// A row, whichever the delimiter. A quoted cell may span lines, and what it holds may look like a header.
const ROW = /(?:"(?<=(?:^|[,;\t|]) *")[^"]*(?:""[^"]*)*"(?= *(?:[,;\t|]|$))|[^\n])+/gm;

function parseRows(text: string, delimiter: string): { record: string[]; info: { lines: number } }[] {
  const options = { delimiter, info: true, relax_column_count: true, relax_quotes: true, ltrim: delimiter !== "\t" };
  return parse(text, options) as never;
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parseRows(line, delimiter)[0]?.record ?? [];
  } catch {
    return [];
  }
}

/** The row, and the delimiter, that name the most fields. A sheet's own title may be above. */
function findHeader(text: string, chosen: ColumnChoices): Header | undefined {
  const rows = [...text.slice(0, CHARS_SEARCHED).matchAll(ROW)].slice(0, ROWS_SEARCHED);
  const candidates = rows.flatMap(({ 0: line, index }) =>
    DELIMITERS.flatMap((delimiter) => {
      const cells = cellsOf(line, delimiter);
      const columns = columnsOf(cells, chosen);
      const known = Object.values(columns).filter((places) => places.length > 0).length;
      const titled = columns.title.length > 0;
      return titled || known > 1 ? { delimiter, end: index + line.length, cells, known, titled } : [];
    }),
  );
  // A later row must also be wider to win, or the row "Mix,Task,Done" would pass for a header.
  const width = ({ cells }: Header): number => cells.filter(Boolean).length;
  return candidates.reduce<Header | undefined>(
    (best, next) => (!best || (next.known >= best.known && width(next) > width(best)) ? next : best),
    undefined,
  );
}

/** For a refusal: the first of the widest rows, which is most likely the header. */
function widestRow(text: string): string[] {
  const rows = [...text.slice(0, CHARS_SEARCHED).matchAll(ROW)].slice(0, ROWS_SEARCHED);
  const parsed = rows.flatMap(([line]) => DELIMITERS.map((delimiter) => cellsOf(line, delimiter).filter(Boolean)));
  return parsed.reduce((best, cells) => (cells.length > best.length ? cells : best), []);
}

export function listHeadings(header: string[]): string {
  return [...new Set(header)]
    .slice(0, 60)
    .map((heading) => JSON.stringify(heading.slice(0, 60)))
    .join(", ");
}

/** Whether it begins as a table does, whatever its headings are called. */
export function looksLikeTable(text: string): boolean {
  const rows = [...text.slice(0, CHARS_SEARCHED).matchAll(ROW)].slice(0, 3);
  return DELIMITERS.some((delimiter) => {
    const widths = rows.map(([line]) => cellsOf(line, delimiter).length);
    return widths.length > 1 && widths.every((width) => width > 1 && width === widths[0]);
  });
}

export function hasHeader(text: string, fields: number, chosen: ColumnChoices = []): boolean {
  const found = findHeader(text, chosen);
  return found?.titled === true && found.known >= fields;
}

/** Spreadsheets and Muster's own export put a quote before text that would be taken for a formula. */
function cellText(cell: string): string {
  return cell.replace(/^'(?=[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠]|[\t\n])/u, "").trim();
}

function bodyRows(text: string, { delimiter, end }: Header): Row[] {
  try {
    // Blank lines stand in for those above, so that line numbers stay the file's.
    const parsed = parseRows(text.slice(0, end).replace(/[^\n]/g, "") + text.slice(end), delimiter);
    return parsed.map(({ record, info }) => ({ line: info.lines, cells: record.map(cellText) }));
  } catch (error) {
    throw error instanceof CsvError ? new UserError(`It is not valid CSV. ${error.message.slice(0, 200)}.`) : error;
  }
}

/** The header and the rows under it that hold something. */
export function readTable(text: string, chosen: ColumnChoices): { header: string[]; rows: Row[] } {
  const found = findHeader(text, chosen);
  if (!found?.titled) {
    throw new UserError(
      `It has no column called Title, Summary, Name or Task. Its headings are ${listHeadings(found?.cells ?? widestRow(text))}. ` +
        "Name the one that holds the titles with --column 'HEADING=title'.",
    );
  }
  const header = found.cells.map(cellText);
  const rows = bodyRows(text, found).filter(
    ({ cells }) => cells.some((cell) => /[^-:]/.test(cell)) && cells.join() !== header.join(),
  );
  const long = rows.find(({ cells }) => cells.slice(header.length).some(Boolean));
  if (long) {
    throw new UserError(
      `Line ${long.line} has ${long.cells.length} cells and the header has ${header.length}. ` +
        `Put double quotes around a cell that holds ${JSON.stringify(found.delimiter)}.`,
    );
  }
  return { header, rows };
}
