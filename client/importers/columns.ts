import { nameOf } from "./fields.ts";

/**
 * The headings that each field goes by, best first: Muster's own, those of other trackers' exports, and then French,
 * German, Spanish, Portuguese, Italian, Dutch, Polish, Russian, Japanese, Chinese and Korean ones.
 */
const HEADINGS = {
  title: `title, summary, task name, task title, card name, name, subject, content, task, item, todo, issue, résumé, titre,
    zusammenfassung, titel, resumen, título, resumo, riepilogo, titolo, samenvatting, podsumowanie, tytuł, тема, название,
    要約, タイトル, 件名, タスク名, 概要, 标题, 요약, 제목, nom, nombre, nome, naam, tâche, aufgabe, tarea, tarefa, taak, задача`,
  id: `issue key, id, key, task id, issue id, work item id, card id, ticket, ticket id, ref, number, no, #, work item key,
    clé de ticket, clé, vorgangsschlüssel, schlüssel, clave de incidencia, clave, chave da item, chave do item, chave, chiave ticket,
    chiave, issuecode, klucz zgłoszenia, ключ задачи, ключ проблемы, 課題キー, 问题关键字, 이슈 키, id de ticket, vorgangs-id,
    id de la incidencia, id da item, id do item, id ticket, идентификатор задачи, 課題id, 问题id, 이슈 id, nr`,
  description: `outcome, description, card description, body, details, notes, note, beschreibung, descripción, descrição,
    descrizione, beschrijving, opis, описание, 説明, 描述, 설명, notizen, notas`,
  status: "status, state, état, statut, estado, situação, stato, статус, ステータス, 状態, 状态, 상태",
  list: "list name, list, bucket name",
  section: "section/column, section, column",
  category: `status category, catégorie d'état, statuskategorie, categoría de estado, categoria do status, categoria di stato,
    statuscategorie, категория статуса, ステータス カテゴリ`,
  done: `done, completed, complete, finished, closed, is done, is completed, is complete, passes, passed, due complete, percent complete,
    erledigt, terminé, fait, hecho, completado, concluído, completato, voltooid, выполнено, 完了, 完成, 완료`,
  finishedAt: `completed at, closed at, completed date, date completed, completed on, closed date, finished at, done at, resolved,
    résolu, resuelta, resolvido, risolti, terminé le, erledigt am, abgeschlossen am`,
  archived:
    "archived, archived at, is archived, canceled, cancelled, canceled at, cancelled at, archivé, archiviert, archivado",
  blocked: "blocked, is blocked, on hold, deferred, flagged",
  resolution:
    "resolution, lösung, resolución, resolução, risoluzione, oplossing, rozwiązanie, решение, 解決状況, 解决结果",
  priority:
    "priority, prio, priorité, priorität, prioridad, prioridade, priorità, prioriteit, priorytet, приоритет, 優先度, 优先级, 우선순위",
  labels: "labels, label, tags, tag, étiquettes, stichwörter, etiquetas, etichette, etykiety, метки, ラベル, 标签",
  parent: `parent, parent id, parent key, parent task, parent task id, parent issue, epic link, übergeordnet, principal, pai,
    tâche parente, übergeordnete aufgabe`,
  dependsOn: `depends on, dependencies, dependency, deps, blocked by, blockers, predecessors, blocked by (dependencies), depends,
    requires, prerequisites, dépend de, dépendances, bloqué par, abhängig von, abhängigkeiten, blockiert durch, depende de,
    dependencias, bloqueado por`,
  blocks: "blocks, blocking, blocking (dependencies)",
  criteria: `acceptance criteria, criteria, acceptance, definition of done, critères d'acceptation, akzeptanzkriterien,
    criterios de aceptación, critérios de aceitação`,
  notBefore: "not before",
  constraints: "constraints",
  scope: "scope",
  checks: "checks",
  duplicateOf: "duplicate of",
  ignore: "",
};

export type Column = keyof typeof HEADINGS;
export const COLUMNS = Object.keys(HEADINGS) as Column[];

/** Each `--column` as it was typed, on either side of its equals sign. */
export type ColumnChoices = [string, string][];

export const NOTHING = /^(-|–|—|none|null|n\/?a|#n\/a)$/i;

const KNOWN = new Map(
  COLUMNS.flatMap((column) =>
    HEADINGS[column]
      .split(",")
      .flatMap((heading, rank) => (heading ? [[nameOf(heading), { column, rank }] as const] : [])),
  ),
);

// Jira translates the direction of a link, and puts the link's type, or a custom field's name, in brackets.
const BRACKETED = /^(.{0,200}\S)\s*[(（](.{1,200})[)）]$/;
const BLOCKS = /^(blocks?|blocker|bloque|bloquea|bloqueia|blockiert)$/i;
const INWARD = /inward|entrant|eingehend|entrada|ingresso|inkomend|przychodz|входящ|内向き|内向|链入/i;
const OUTWARD = /outward|sortant|ausgehend|saliente|salida|saída|uscita|uitgaand|wychodz|исходящ|外向き|外向|链出/i;
const CUSTOM = /custom field|personnalis|benutzerdefiniert|personalizad|personalizzat|aangepast|カスタム/i;

function knownHeading(heading: string): { column: Column; rank: number } | undefined {
  const known = KNOWN.get(nameOf(heading));
  const [, outer = "", inner = ""] = (known ? null : BRACKETED.exec(heading.trim())) ?? [];
  if (BLOCKS.test(inner) && INWARD.test(outer)) return { column: "dependsOn", rank: 0 };
  if (BLOCKS.test(inner) && OUTWARD.test(outer)) return { column: "blocks", rank: 0 };
  const custom = CUSTOM.test(outer) ? KNOWN.get(nameOf(inner)) : undefined;
  return custom && ["criteria", "parent", "blocked"].includes(custom.column) ? { ...custom, rank: Infinity } : known;
}

export function fieldNamed(name: string): Column | undefined {
  return COLUMNS.find((column) => nameOf(column) === nameOf(name));
}

/** `HEADING=field` is the documented order. The other is taken where only it fits these headings. */
function resolve([left, right]: [string, string], names: string[]): [name: string, Column] | undefined {
  const [forward, backward] = [fieldNamed(right), fieldNamed(left)];
  if (forward && names.includes(nameOf(left))) return [nameOf(left), forward];
  return backward && names.includes(nameOf(right)) ? [nameOf(right), backward] : undefined;
}

export function unusedChoice(header: string[], chosen: ColumnChoices): string | undefined {
  return chosen.find((choice) => !resolve(choice, header.map(nameOf)))?.join("=");
}

/** Where each field is in a header, best first. A heading may repeat, as Jira's do for lists. */
export function columnsOf(header: string[], chosen: ColumnChoices = []): Record<Column, number[]> {
  const names = header.map(nameOf);
  const own = new Map(chosen.map((choice) => resolve(choice, names)).filter((choice) => choice !== undefined));
  const found = header.flatMap((heading, place) => {
    const column = own.get(names[place] as string);
    const known = column ? { column, rank: -1 } : knownHeading(heading);
    return known ? { ...known, place } : [];
  });
  const columns = Object.fromEntries(COLUMNS.map((column) => [column, [] as number[]])) as Record<Column, number[]>;
  for (const { column, place } of found.sort((a, b) => a.rank - b.rank || 0)) columns[column].push(place);
  return columns;
}

const LOOKS: [Column, RegExp][] = [
  [
    "dependsOn",
    /depend|block|bloqu|prereq|predecess|^(requires|needs|after|waits?(on|for)|waiting(on|for))|abhang|vorganger|зависи|依存|依赖/,
  ],
  [
    "done",
    /done|complete|finished|closed|resolved|implemented|shipped|fixed$|^pass(ing)?$|archiv|cancel|^skip$|skipped|erledigt|fertig|^termine/,
  ],
  ["status", /status|state$|stage$|progress$|^(etat|statut|estado|stato|stand|zustand)|статус|状態|状态/],
];
// Plans, counts and the other end of an edge, such as "Estimated completion" or "dependents".
const HARMLESS =
  /due|estimat|target|planned|expected|count$|changed|criteri|definition|when$|dependents|independent|unblocks|^sla|(?<!blocked)by$/;

/** The field that a heading which is not known may stand for, where missing it would queue work wrongly. */
export function looksLike(heading: string): Column | undefined {
  const name = nameOf(heading.replace(BRACKETED, (whole, outer, inner) => (CUSTOM.test(outer) ? inner : whole)));
  return HARMLESS.test(name) ? undefined : LOOKS.find(([, pattern]) => pattern.test(name))?.[0];
}

export function howToMap(heading: string, value: string, column: Column): string {
  const flag = `--column '${heading}=${column}'`;
  return `${JSON.stringify(heading)} holds ${JSON.stringify(value.slice(0, 30))}. Pass ${flag}, or =ignore`;
}
