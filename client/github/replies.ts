// The parts of GitHub's replies that are read.

export interface User {
  login: string;
  type: string;
}

export interface Issue {
  number: number;
  html_url: string;
  title: string;
  body?: string | null;
  state: string;
  user: User | null;
  labels: (string | { name?: string })[];
  pull_request?: object | null;
  sub_issues_summary?: { total: number };
  issue_dependencies_summary?: { total_blocked_by: number };
}

export interface Comment {
  id: number;
  body?: string;
  user: User | null;
}

export interface Pull {
  number: number;
  html_url: string;
  state: string;
  body: string | null;
  user: User | null;
  closed_at: string | null;
  merged_at: string | null;
  head: { ref: string; sha: string };
  base: { ref: string };
}

export interface Review extends Comment {
  state: string;
}

export interface ReviewComment extends Comment {
  pull_request_review_id: number | null;
  path: string;
  line?: number | null;
  original_line?: number | null;
  side?: string;
}

export interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  app: { slug?: string } | null;
  output: { title: string | null; summary: string | null; text: string | null };
}

export interface CommitStatus {
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
}
