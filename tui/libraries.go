package tui

import (
	_ "charm.land/bubbles/v2/viewport" // for the views, which are moving to it
)
