// `glidepath install` puts the program's full path here.
export const program = "glidepath"
