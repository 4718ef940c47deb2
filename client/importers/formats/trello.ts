import { UserError } from "../../common/user-error.ts";
import { type Backlog, type Entry, newEntry } from "../backlog.ts";
import { Fields } from "../fields.ts";
import { criteriaIn } from "../markdown.ts";

export function isTrelloBoard(file: unknown): boolean {
  const board = new Fields(file);
  return Array.isArray(board.get("cards")) && Array.isArray(board.get("lists"));
}

function inOrder(values: unknown[]): Fields[] {
  const position = (fields: Fields): number => Number(fields.text("pos")) || 0;
  return values.map((value) => new Fields(value)).sort((a, b) => position(a) - position(b));
}

function checklistSection(checklist: Fields): Entry["sections"][number] {
  const lines = inOrder(checklist.list("checkItems")).map(
    (item) => `- [${item.text("state") === "complete" ? "x" : " "}] ${item.text("name")}`,
  );
  return [checklist.text("name") || "Checklist", lines.join("\n")];
}

function commentSection(action: Fields): Entry["sections"][number] {
  const author = new Fields(action.get("memberCreator")).text("username", "fullName");
  return [author ? `Comment by ${author}` : "Comment", new Fields(action.get("data")).text("text")];
}

/** A board's JSON export. A card's list is its status. */
export function readTrello(file: unknown): Backlog {
  if (!isTrelloBoard(file)) throw new UserError('It has no "lists" and "cards", as the export of a Trello board does.');
  const board = new Fields(file);
  const lists = new Map(inOrder(board.list("lists")).map((list, rank) => [list.text("id"), { list, rank }]));
  const checklists = Map.groupBy(inOrder(board.list("checklists")), (checklist) => checklist.text("idCard"));
  // Trello lists the newest action first.
  const actions = board
    .list("actions")
    .map((action) => new Fields(action))
    .reverse();
  const comments = Map.groupBy(
    actions.filter((action) => action.text("type") === "commentCard"),
    (action) => new Fields(new Fields(action.get("data")).get("card")).text("id"),
  );
  const cards = board.list("cards").map((value) => {
    const card = new Fields(value);
    const { list, rank = lists.size } = lists.get(card.text("idList")) ?? {};
    const [id, status] = [card.text("id"), list?.text("name") || "in no list"];
    const archived = card.flag("closed") || list?.flag("closed");
    const isNoWork = card.flag("isTemplate") || card.text("cardRole") === "separator";
    const entry = newEntry({
      ...{ id, status, places: [status], title: card.text("name"), description: card.text("desc") },
      parked: card.flag("dueComplete") ? "done" : archived ? "cancelled" : isNoWork ? "proposed" : undefined,
      labels: card.texts("labels", "name", "color"),
      sections: [...(checklists.get(id) ?? []).map(checklistSection), ...(comments.get(id) ?? []).map(commentSection)],
      criteria: criteriaIn(card.text("desc")),
      original: JSON.stringify(value),
    });
    return { entry, rank, position: Number(card.text("pos")) || 0 };
  });
  const entries = cards.sort((a, b) => a.rank - b.rank || a.position - b.position).map(({ entry }) => entry);
  return { format: "trello", stableIds: true, entries, notes: [] };
}
