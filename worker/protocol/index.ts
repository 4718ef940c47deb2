export { type Agent, type Cursor, ROLES, type Role } from "./agents.ts";
export type { Allocation, Directive, EndReason, StepReply, Why } from "./allocations.ts";
export type { AttentionItem, AttentionKind } from "./attention.ts";
export type { Brief, Related } from "./brief.ts";
export type { Alarm, ChainHealth, Rate } from "./chains.ts";
export { commentText, isDecision } from "./comment-text.ts";
export type { Comment, CommentKind } from "./comments.ts";
export type { Json } from "./common.ts";
export type { Budget, Check, CheckInput, CheckResult, Contract, Left, Spend, Spent } from "./contract.ts";
export type { Effect } from "./effects.ts";
export type { BoardEvent, EventData, EventType } from "./events.ts";
export type { Fact } from "./facts.ts";
export { LIMITS } from "./limits.ts";
export { MESSAGE_KINDS, type Message, type MessageKind } from "./mail.ts";
export { mailText } from "./mail-text.ts";
export {
  type Imported,
  type ImportRecord,
  type ImportStatus,
  type ImportUpdate,
  type Listing,
  type Original,
  toListing,
} from "./operations/imports.ts";
export type { Policy } from "./policy.ts";
export type { Problem, ProblemCode } from "./problems.ts";
export type { DailyBudget, Project } from "./projects.ts";
export { quote } from "./quote.ts";
export type { Schedule, TaskTemplate } from "./schedules.ts";
export { type Input, type OperationName, type Output, operations } from "./table.ts";
export {
  type Escalation,
  type Gate,
  isOpen,
  type PlanEntry,
  type Question,
  type Source,
  type Status,
  type Task,
  type TaskInput,
  type Wait,
} from "./tasks.ts";
