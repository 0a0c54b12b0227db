package submission

// MostArticles is how many articles a Task 3 file may list for one question.
const MostArticles = 100

// The headings of a block of SystemDescription.txt, in their order. The last is
// spelled as in the organisers' template.
const (
	TaskHeading        = "Task:"
	TagHeading         = "Run tag:"
	ModelsHeading      = "- Machine learning models:"
	ResourcesHeading   = "- External resources:"
	ExplanationHeading = "- Explaination:"
)
