package cli

import "os"

var relayedSignals = []os.Signal{os.Interrupt}

// sentByTerminal is always true: Windows interrupts every process on a console.
func sentByTerminal(os.Signal) bool { return true }
