package gate

// modEvent is the name that the plugin's mod gives its payloads.
const modEvent = "GlidepathMod"

func (h *handler) mod() error { return nil }
