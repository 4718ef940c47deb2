import { posix } from "node:path";

/** Python looks in the current folder first, so a new file of one of these names replaces what its tests run on. */
const PYTHON_TOOLS =
  /^((src|lib)\/)?(_?pytest|unittest|doctest|pluggy|nose2?|mypy|ruff|flake8|coverage|tox|py|iniconfig|argparse|difflib|pprint|signal|traceback|inspect)(\.py$|\/)/;

/** Whether a new file would be loaded in place of a tool. `prefix` is the folder in which checks run. */
export function shadowsTool(path: string, prefix: string): boolean {
  const local = posix.relative(prefix, path);
  return PYTHON_TOOLS.test(local) || /(^|\/)(assert|cassert|check|unity|cmocka)\.h$/.test(path);
}
