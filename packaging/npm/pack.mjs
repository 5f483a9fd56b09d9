// Makes the npm packages from GoReleaser's programs: node pack.mjs VERSION DIST
//
// npm installs the one optional dependency whose "os" and "cpu" fit, so the
// packages need no install script.
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"

const [version, dist] = process.argv.slice(2)
const here = path.dirname(fileURLToPath(import.meta.url))
const root = path.join(here, "..", "..")
const out = path.resolve(dist, "npm")
const repository = "https://github.com/glidepath/glidepath"

// These map Go's names to Node's.
const systems = { linux: "linux", darwin: "darwin", windows: "win32" }
const processors = { amd64: "x64", arm64: "arm64" }

// pack writes one tarball. files maps each path in the package to the file to put there.
function pack(manifest, files) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "glidepath-npm-"))
  try {
    const common = { version, license: "MIT", homepage: repository, repository: { type: "git", url: `git+${repository}.git` } }
    fs.writeFileSync(path.join(dir, "package.json"), JSON.stringify({ ...manifest, ...common }, null, 2) + "\n")
    for (const [name, from] of Object.entries({ ...files, LICENSE: path.join(root, "LICENSE") })) {
      fs.cpSync(from, path.join(dir, name))
    }
    execFileSync("npm", ["pack", "--loglevel=warn", "--pack-destination", out], { cwd: dir, stdio: "inherit" })
  } finally {
    fs.rmSync(dir, { recursive: true })
  }
}

fs.mkdirSync(out, { recursive: true })
const artifacts = JSON.parse(fs.readFileSync(path.join(dist, "artifacts.json"), "utf8"))
const optionalDependencies = {}
for (const [goos, system] of Object.entries(systems)) {
  for (const [goarch, cpu] of Object.entries(processors)) {
    const name = `glidepath-${system}-${cpu}`
    optionalDependencies[name] = version
    const programs = artifacts.filter((a) => a.type === "Binary" && a.goos === goos && a.goarch === goarch)
    if (programs.length > 0) {
      pack(
        // Yarn keeps a package in a zip file unless it is told otherwise.
        { name, description: `glidepath's programs for ${system} on ${cpu}`, os: [system], cpu: [cpu], preferUnplugged: true },
        Object.fromEntries(programs.map((a) => [`bin/${a.name}`, a.path])),
      )
    }
  }
}
pack(
  {
    name: "glidepath",
    description: "Makes the usage limits of Claude Code last",
    keywords: ["claude-code", "statusline", "usage", "rate-limit"],
    bin: { glidepath: "bin/glidepath.js" },
    engines: { node: ">=18" },
    optionalDependencies,
  },
  { "bin/glidepath.js": path.join(here, "glidepath.js"), "README.md": path.join(root, "README.md") },
)
