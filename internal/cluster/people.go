package cluster

// ErasedName stands in a result for a player who has been erased. Such a player has no id.
const ErasedName = "Erased player"
