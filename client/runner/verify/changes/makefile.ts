export interface Rule {
  needs: string[];
  recipe: string[];
}

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

export function isMakefile(path: string): boolean {
  return /(^|\/)(GNUmakefile|[Mm]akefile(\.\w+)?)$|\.mk$/.test(path);
}

/** The explicit rules of a Makefile, in order, with its plain variables filled in. */
export function readRules(text: string): Map<string, Rule> {
  const lines = text.replace(/\\\r?\n/g, " ").split(/\r?\n/);
  const variables = new Map([["MAKE", "make"]]);
  const expand = (line: string): string =>
    line.replace(/\$[({](\w+)[)}]/g, (whole, name: string) => variables.get(name) ?? whole).slice(0, 20_000);
  for (const line of lines) {
    const [, name, how, value = ""] = /^(?:export )?(\w+)\s*([:?+]*)=\s*(.*)/.exec(line) ?? [];
    if (name) variables.set(name, `${how === "+" ? (variables.get(name) ?? "") : ""} ${expand(value)}`.trim());
  }
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
  for (const line of lines.map(expand)) {
    if (line.startsWith("\t")) for (const rule of current) rule.recipe.push(line.trim());
    const [, targets, needs = "", inline] = /^([^\s#:=][^#:=]*)::?(?!=)([^;#]*)(?:;(.*))?/.exec(line) ?? [];
    if (!targets) continue;
    current = targets
      .trim()
      .split(/\s+/)
      .map((target) => {
        const rule = rules.get(target) ?? { needs: [], recipe: [] };
        rule.needs.push(...needs.split(/\s+/).filter(Boolean));
        if (inline) rule.recipe.push(inline.trim());
        rules.set(target, rule);
        return rule;
      });
  }
  return rules;
}
