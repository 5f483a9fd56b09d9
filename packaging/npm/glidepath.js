#!/usr/bin/env node
// Starts the program from this platform's package. Only what a person types comes
// through here: `glidepath install` gives Claude Code the programs themselves.
const { spawn } = require("node:child_process")
const { constants } = require("node:os")
const { isatty } = require("node:tty")

const name = `glidepath-${process.platform}-${process.arch}`

function fail(what, hint) {
  console.error(`error: ${what}\nhint: ${hint}`)
  process.exit(1)
}

function program() {
  try {
    return require.resolve(`${name}/bin/glidepath${process.platform === "win32" ? ".exe" : ""}`)
  } catch {
    if (name in require("../package.json").optionalDependencies) {
      fail(`the package ${name} is not installed`, "install glidepath again, without --omit=optional")
    }
    fail(`there is no build for ${process.platform} on ${process.arch}`, "go install github.com/glidepath/glidepath/cmd/...@latest")
  }
}

const child = spawn(program(), process.argv.slice(2), { stdio: "inherit" })
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    // A terminal sends Ctrl+C to the program as well, and a second one would count as pressing it twice.
    if (signal !== "SIGINT" || ![0, 1, 2].some(isatty)) child.kill(signal)
  })
}
child.on("error", (error) => fail(error.message, "install glidepath again"))
child.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]))
