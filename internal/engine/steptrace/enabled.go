//go:build !wasip1 || tickyard_lab

package steptrace

// Enabled says whether steps are reported to the [Observer].
const Enabled = true
