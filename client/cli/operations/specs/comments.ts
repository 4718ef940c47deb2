import { commentText, isDecision } from "../../../../worker/protocol/comment-text.ts";
import { relative } from "../../../common/terminal/format.ts";
import { styled } from "../../../common/terminal/print.ts";
import type { Specs } from "../spec.ts";

export const commentSpecs: Specs = {
  comment: {
    examples: [
      'muster comment 12 "Keep the old endpoint until March."',
      'muster comment 12 "This swallows the error." --path src/cart.ts --line 40',
    ],
    positionals: ["id", "body"],
    // Every command's --file reads the request from a file.
    fields: { body: { about: "The comment; - is standard input." }, file: { name: "path" } },
    show: ({ comment }) => [
      `Added comment ${comment.id} to task ${comment.taskId}.${isDecision(comment) ? " It stays in every later brief." : ""}`,
    ],
  },
  listComments: {
    words: "comments",
    examples: ["muster comments 12"],
    allPages: true,
    show: ({ comments }) =>
      comments.length === 0
        ? ["No comments."]
        : comments.flatMap((comment, index) => [
            ...(index > 0 ? [""] : []),
            [styled("dim", `Comment ${comment.id}, ${relative(comment.createdAt)}`)],
            commentText(comment),
          ]),
  },
};
