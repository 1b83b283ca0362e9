// How the lines of common test runners, compilers and linters look. Each pattern sees one trimmed line.

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "u");

/** Says nothing about what to fix. */
export const NOISE = anyOf(
  // Package managers and make
  /^npm (warn|notice|WARN)\b|^> \S+@\S+ \S+$|^ELIFECYCLE|^info Visit |^yarn run v/,
  /^npm (error|ERR!)($| (A complete log|Log files were|You can rerun|Lifecycle script|(path|location|workspace) ))/,
  /^npm (error|ERR!) (command (failed|sh -c)|code (\d+|ELIFECYCLE)$|To see a list of scripts)/,
  /^g?make(\[\d+\])?: (Entering|Leaving) directory/,
  // What passed, and progress
  /^[✓✔√] |^PASS\b|^ok\s|^--- PASS|^=== (RUN|PAUSE|CONT)|^test .* \.\.\. (ok|ignored)$| PASSED\b|\[no test files\]$/,
  /^(Compiling|Checking|Downloading|Downloaded|Finished|Updating|Locking) +\S+ |^running \d+ tests?$|^go: downloading/,
  /^\S+\.py [.sxXFE]+ *(\[ *\d+%\])?$|^[.sxXFE]+ +\[ *\d+%\]$/,
  /^\S+:\d+:\w+:PASS$|^Start +\d+: \S+$|^\d+\/\d+ Test +#\d+: .* Passed +[\d.]+ sec$|^Total Test time /,
  // Banners and timings
  /^RUN +v\d|^(Start at|Duration|Time:|Snapshots:) |^Ran all test suites|^Node\.js v\d|^note: run with `RUST_BACKTRACE/,
  /^(platform \w+ --|rootdir:|plugins:|benchmark:|cachedir:|configfile:|collected \d+ item)|^=+ (test session|FAILURES|short test)/,
  /^TAP version|^# Subtest:|^1\.\.\d+$|^(duration_ms|failureType|type|operator):|^(code: 'ERR_|(stack|error): \|-)/,
  /^[#ℹ] (tests|suites|cancelled|skipped|todo|duration_ms) [\d.]+$|^failures:$|^✖ failing tests:$/,
  // Stack frames of other people's code
  /^(at|❯) .*node_modules\/|(^at |\(|^(async )?)node:[\w/]+:\d+:\d+|^at .*\(<anonymous>\)$/,
  /^at \/rustc\/|^\d+: <?(core|std|__rustc|alloc)::|^stack backtrace:$|^note: Some details are omitted/,
  // Rules and empty gutters
  /^[-=_⎯━─.│| ]*$|^⎯+(\[\d+\/\d+\]| Failed \w+ \d+ )⎯+$/,
);

/** What pnpm and turbo say themselves under a task's name. */
export const TASK_NOISE = /^Done$|^cache (miss|hit|bypass)\b/;

/** Starts the account of one problem. */
export const PROBLEM = anyOf(
  /^(FAIL|FAILED|ERROR)\b.|^--- FAIL|^not ok\b|^[●✗✘×✕✖] |^_{3,} .+ _{3,}$|^---- .+ ----$|^\d+\) \S/,
  /^(\w+\.)*\w*(Error|Exception)( \[\w+\])?:|^E {2,}\S|^Traceback |^panic: |panicked at |^Segmentation fault/,
  /^(error|fatal)(\[\w+\])?[: ]|[:)] (- )?(fatal )?error\b|^\d+:\d+ +error |^npm (error|ERR!) /,
  /^\S+:\d+(:\d+)?: (?!warning|note|in )|^\S+ (\S+ +)*━{3,}$/,
  /: (command )?not found$|: Permission denied$|undefined reference to|^g?make(\[\d+\])?: \*\*\*/,
  /^\d+\/\d+ Test +#\d+: .*\*\*\*|^\S+:\d+:\w+:FAIL\b/,
);

/** Counts what failed. */
export const TOTAL = anyOf(
  /^(Tests|Test Files|Test Suites):? +\d+ failed|^=* ?\d+ (failed|errors?)\b.* in [\d.]+s|^test result: FAILED/,
  /^Found \d+ errors?|^✖ \d+ problems?|^[#ℹ] fail +[1-9]|^error: could not compile|^FAILED \(|^\d+ failing$/,
  /^\d+% tests passed, [1-9]/,
);

/** Starts the account of a warning, which ends that of a problem. */
export const WARNING = /^warning\b|: warning\b|^\d+:\d+ +warning /;

/** A file's name on a line of its own, under which a linter lists that file's problems. */
export const FILE_HEADING = /^[^\s:]+\.\w+$/;
