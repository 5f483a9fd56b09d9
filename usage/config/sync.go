package config

// Sync is the [sync] table. With an empty Dir, nothing is shared.
type Sync struct {
	Dir, Machine string
	// Accounts are those to share, each by its name, e-mail address, config folder or key.
	Accounts []string
}
