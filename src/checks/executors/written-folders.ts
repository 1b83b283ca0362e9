// The places in a home where programs write. A link to a grant would make them read-only or, unconfined, the user's own.

/** Each program keeps a folder of its own in these. */
const SHARED = [
  ...[".cache", ".config", ".local", ".local/share", ".local/state"],
  ...["library", "library/caches", "library/application support", "library/preferences"],
];

/** Package managers and build tools, by the name of their folder in a shared one or, after a dot, in the home. */
const TOOLS = new Set(
  `npm pnpm pnpm-store yarn bun deno node node-gyp corepack configstore turbo nx
  pip pipx pipenv uv pypoetry pdm hatch virtualenv virtualenvs conda pre-commit
  cargo rustup go go-build golangci-lint gradle m2 ivy2 sbt coursier nuget dotnet gem bundle composer
  cabal stack hex mix pub-cache swiftpm cocoapods conan conan2 ccache sccache bazel bazelisk zig mise asdf`.split(
    /\s+/,
  ),
);

/** Where Go keeps its modules, and where `pip install --user` installs. */
const OTHERS = ["go", ".local/bin", ".local/lib"];

/** `folder` is relative to the home. macOS spells some of these names with capitals. */
export function isWrittenFolder(folder: string): boolean {
  const path = `${folder.toLowerCase()}/`;
  const isToolIn = (prefix: string): boolean =>
    path.startsWith(prefix) && TOOLS.has(path.slice(prefix.length).split("/")[0] ?? "");
  return (
    isToolIn(".") ||
    SHARED.some((shared) => path === `${shared}/` || isToolIn(`${shared}/`)) ||
    OTHERS.some((other) => path.startsWith(`${other}/`))
  );
}
