import { Graph, layout } from "@dagrejs/dagre";
import { Workflow } from "lucide-react";
import { type CSSProperties, type ReactNode, useMemo } from "react";
import { Link } from "react-router";
import type { GraphTask } from "../../../worker/protocol/operations/tasks.ts";
import { useRead } from "../board/reads.ts";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { StatusMark } from "./marks.tsx";

const NODE = { width: 176, height: 72 };
/** Laying out more edges than this would stall the page. */
const EDGES_DRAWN = 600;

interface Edge {
  from: number;
  to: number;
  kind: "dependency" | "inherited" | "child" | "duplicate";
}

/** Each edge runs from a task to the one that waits for it. */
function edgesOf(tasks: GraphTask[], goal: number): Edge[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  // A child that a sibling waits for reaches its parent through that sibling.
  const awaited = new Set(
    tasks.flatMap(({ parent, dependsOn }) => dependsOn.filter((id) => byId.get(id)?.parent === parent)),
  );
  const edges = tasks.flatMap(({ id, parent, dependsOn, inherited, duplicateOf }): Edge[] => [
    // Below the goal, a parent's own arrow stands for those of its children.
    ...(id === goal || !byId.has(parent ?? 0) ? inherited : []).map(
      (from): Edge => ({ from, to: id, kind: "inherited" }),
    ),
    ...dependsOn.map((from): Edge => ({ from, to: id, kind: "dependency" })),
    ...(parent && !awaited.has(id) ? [{ from: id, to: parent, kind: "child" } as const] : []),
    ...(duplicateOf ? [{ from: duplicateOf, to: id, kind: "duplicate" } as const] : []),
  ]);
  return edges.filter(({ from, to }) => byId.has(from) && byId.has(to));
}

function arrange(tasks: GraphTask[], edges: Edge[]): Graph {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 40, marginx: 16, marginy: 16 });
  for (const { id } of tasks) graph.setNode(String(id), { ...NODE });
  for (const { from, to } of edges) graph.setEdge(String(from), String(to), {});
  layout(graph);
  return graph;
}

type Point = { x: number; y: number };

/** From one box's right side to the next one's left, through the bends that the layout chose. */
function curve(from: Point, bends: Point[], to: Point): string {
  const points = [
    { x: from.x + NODE.width / 2, y: from.y },
    ...(bends.length > 1 ? bends : []),
    { x: to.x - NODE.width / 2, y: to.y },
  ];
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join(" ");
}

function Drawing({ tasks, goal, complete }: { tasks: GraphTask[]; goal: number; complete: boolean }): ReactNode {
  const { graph, edges, cut } = useMemo(() => {
    const all = edgesOf(tasks, goal);
    const drawn = all.slice(0, EDGES_DRAWN);
    return { graph: arrange(tasks, drawn), edges: drawn, cut: all.length > drawn.length };
  }, [tasks, goal]);
  const { width, height } = graph.graph();
  const at = (id: number): Point => graph.node(String(id));
  return (
    <>
      {(!complete || cut) && (
        <Notice tone="info">This shows only the nearest part of the graph. Open a task to see what is near it.</Notice>
      )}
      <div className="graph">
        <div style={{ width, height, "--width": `${width}px` } as CSSProperties}>
          <svg width={width} height={height} aria-hidden="true">
            <marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto">
              <path d="M0,0 6,3 0,6z" />
            </marker>
            {edges.map(({ from, to, kind }) => (
              <path
                key={`${from} ${to} ${kind}`}
                className={`edge ${kind}`}
                markerEnd="url(#arrow)"
                d={curve(at(from), graph.edge(String(from), String(to)).points.slice(1, -1), at(to))}
              />
            ))}
          </svg>
          {tasks.map(({ id, title, status }) => (
            <Link
              key={id}
              to={`/tasks/${id}`}
              title={title}
              aria-current={id === goal || undefined}
              style={{ ...NODE, left: at(id).x - NODE.width / 2, top: at(id).y - NODE.height / 2 }}
            >
              <span className="line-up">
                <span className="grow id">#{id}</span>
                <StatusMark status={status} />
              </span>
              <bdi>{title}</bdi>
            </Link>
          ))}
        </div>
      </div>
      <p className="muted">
        An arrow points at the task that waits: solid for a dependency, amber for one inherited from a parent, dashed
        for a child, dotted for a duplicate.
      </p>
    </>
  );
}

export default function GoalGraph({ id }: { id: number }): ReactNode {
  return (
    <Loaded query={useRead("getGraph", { id })}>
      {(graph) =>
        graph.tasks.length > 1 ? (
          <Drawing {...graph} goal={id} />
        ) : (
          <Empty icon={Workflow} title="It stands alone">
            It has no children and no dependencies, and nothing depends on it.
          </Empty>
        )
      }
    </Loaded>
  );
}
