// Written by `glidepath install`, which replaces this folder's files.
export const program = "/usr/local/bin/glidepath"
