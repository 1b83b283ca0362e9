/** The way out, if these are the words with which GitHub refuses a change to a workflow file. */
export const workflowHint = (words: string): string | undefined =>
  /refusing to allow .+ to create or update workflow/i.test(words)
    ? 'This changes a file in .github/workflows. Give the token the scope `workflow`, or if it is fine-grained "Workflows: read and write". Then try again.'
    : undefined;
