import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import { useProject } from "../board/project.ts";
import { usePages } from "../board/reads.ts";
import { EffectList } from "../tasks/effects.tsx";
import { Filter } from "../ui/filter.tsx";
import { Page, Tabs, useParam } from "../ui/layout.tsx";
import { Empty, Paged } from "../ui/states.tsx";

export function EffectsPage(): ReactNode {
  const [[show], [onceKey]] = [useParam("show"), useParam("key")];
  const pages = usePages(
    "listEffects",
    { project: useProject(), onceKey, unsettled: show === "unsettled" || undefined },
    (reply) => reply.effects,
  );
  const empty = (
    <Empty icon={Zap} title="No effects">
      A worker asks for an effect before it changes anything outside the board.
    </Empty>
  );
  return (
    <Page title="Effects">
      <div className="toolbar">
        <Tabs
          param="show"
          tabs={[
            ["all", "All"],
            ["unsettled", "Unsettled"],
          ]}
        />
        <Filter main param="key" label="Once-only key" />
      </div>
      <Paged pages={pages} empty={empty}>
        {(effects) => (
          <div className="padded">
            <EffectList effects={effects} withTasks />
          </div>
        )}
      </Paged>
    </Page>
  );
}
