import type { ReactNode } from "react";
import { useProject } from "../board/project.ts";
import { useRead } from "../board/reads.ts";
import { useViewer } from "../board/viewer.ts";
import { Page, Tabs, useParam } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";
import { ChainPlots } from "./chains.tsx";
import { WorkPlots } from "./work.tsx";

const HOUR_MS = 3_600_000;

export default function PlotsPage(): ReactNode {
  const [show] = useParam("show");
  const { seesWholeBoard } = useViewer();
  const firstEvent = useRead("listEvents", { project: useProject(), limit: 1 }, { meta: { live: false } });
  return (
    <Page
      title="Plots"
      tools={
        seesWholeBoard && (
          <Tabs
            param="show"
            tabs={[
              ["work", "Work and spend"],
              ["chains", "Chains"],
            ]}
          />
        )
      }
    >
      {show === "chains" ? (
        <ChainPlots />
      ) : (
        <Loaded query={firstEvent}>
          {({ events: [first] }) => <WorkPlots young={!first || Date.parse(first.at) > Date.now() - HOUR_MS} />}
        </Loaded>
      )}
    </Page>
  );
}
