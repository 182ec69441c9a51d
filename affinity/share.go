package affinity

import "slices"

// shareCores gives each seated rank whole cores of its own. There are no more seats than cores.
func shareCores(cores []core, seats []cpu, mapBy Level) [][]cpu {
	mayCross := len(seats) < len(groupCores(cores, NUMA))
	if mapBy == Core {
		shares := cutByNode(cores, len(seats), mayCross)
		slices.SortStableFunc(shares, func(a, b []cpu) int { return a[0].tier - b[0].tier })
		return shares
	}
	parts := make([][]cpu, len(seats))
	ranksIn := ranksByDomain(seats, mapBy)
	for _, domain := range groupCores(cores, mapBy) {
		if ranks := ranksIn[domain[0][0].id[mapBy]]; len(ranks) > 0 {
			for i, share := range cutByNode(domain, len(ranks), mayCross) {
				parts[ranks[i]] = share
			}
		}
	}
	return parts
}

// shareThreads divides each core's threads among the ranks seated on it.
func shareThreads(cores []core, seats []cpu) [][]cpu {
	parts := make([][]cpu, len(seats))
	ranksOn := ranksByDomain(seats, Core)
	for _, threads := range cores {
		ranks := ranksOn[threads[0].id[Core]]
		for i, rank := range ranks {
			if len(ranks) < len(threads) {
				parts[rank] = threads[i*len(threads)/len(ranks) : (i+1)*len(threads)/len(ranks)]
			} else {
				parts[rank] = seats[rank : rank+1]
			}
		}
	}
	return parts
}

func ranksByDomain(seats []cpu, level Level) map[int][]int {
	ranks := make(map[int][]int)
	for rank, s := range seats {
		ranks[s.id[level]] = append(ranks[s.id[level]], rank)
	}
	return ranks
}

// cutByNode cuts cores into n shares, 1 <= n <= len(cores). With fewer shares than
// NUMA nodes, it either crosses nodes or leaves the last ones idle.
func cutByNode(cores []core, n int, mayCross bool) [][]cpu {
	nodes := groupCores(cores, NUMA)
	if n < len(nodes) && mayCross {
		return cut(cores, n)
	}
	nodes = nodes[:min(n, len(nodes))]

	// Each further share goes where it lowers the variance of the sizes most.
	// The gain in a node only shrinks as it is cut finer, so this finds the least variance.
	counts := slices.Repeat([]int{1}, len(nodes))
	for range n - len(nodes) {
		best, bestGain := 0, 0
		for i, node := range nodes {
			if gain := sumOfSquares(len(node), counts[i]) - sumOfSquares(len(node), counts[i]+1); gain > bestGain {
				best, bestGain = i, gain
			}
		}
		counts[best]++
	}
	var shares [][]cpu
	for i, node := range nodes {
		shares = append(shares, cut(node, counts[i])...)
	}
	return shares
}

// sumOfSquares adds up the squared sizes of n even shares of that many cores.
func sumOfSquares(cores, n int) int {
	size, larger := cores/n, cores%n
	return larger*(size+1)*(size+1) + (n-larger)*size*size
}

// cut makes n shares of neighbouring cores, whose sizes differ by one at most.
// Each kind of core is cut apart, so that no rank has all the fast ones while another has none.
func cut(cores []core, n int) [][]cpu {
	shares := make([][]cpu, n)
	dealt := 0
	for _, kind := range groupBy(cores, func(c core) int { return c[0].tier }) {
		sizes := make([]int, n)
		for range kind {
			sizes[dealt%n]++
			dealt++
		}
		for i, size := range sizes {
			shares[i] = append(shares[i], slices.Concat(kind[:size]...)...)
			kind = kind[size:]
		}
	}
	return shares
}
