package physics

// mergeSort sorts a list, keeps equal elements in their order, and needs a spare that is at least
// half as long. The standard library's sorts would add 6 kB to every game's download.
func mergeSort[T any](list, spare []T, less func(a, b *T) bool) {
	if len(list) < 2 {
		return
	}
	middle := len(list) / 2
	mergeSort(list[:middle], spare, less)
	mergeSort(list[middle:], spare, less)
	if !less(&list[middle], &list[middle-1]) {
		return
	}
	left, right := spare[:copy(spare, list[:middle])], list[middle:]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && less(&right[0], &left[0]) {
			list[i], right = right[0], right[1:]
		} else {
			list[i], left = left[0], left[1:]
		}
	}
}

// spareFor returns a spare for sorting a list. It is sized by the list's capacity, so it grows only
// after the list has.
func spareFor[T any](list []T, spare *[]T) []T {
	if len(*spare) < cap(list)/2 {
		*spare = make([]T, cap(list)/2)
	}
	return *spare
}
