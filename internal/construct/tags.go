package construct

// The tags on a communicator's shadow. The lower half is for the constructors that take a tag of the program's, which
// is folded into it. The upper half has a range for each of the library's own uses.
const (
	programTags = 1 << 30
	// TagsOfAKind is the length of each range.
	TagsOfAKind = 1 << 28

	// HeaderTags and PartitionTags are for package partitioned.
	HeaderTags    = programTags
	PartitionTags = programTags + TagsOfAKind
	groupTags     = programTags + 2*TagsOfAKind
	leaderTags    = programTags + 3*TagsOfAKind
)
