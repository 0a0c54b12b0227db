package validate

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/statute"
	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/load"
)

// task3 checks an article file or an answer file: the first line tells which.
func task3(ctx context.Context, c *checker) error {
	questions, err := c.questions(ctx, "task3.xml")
	if err != nil {
		return err
	}
	if len(strings.Fields(c.firstLine())) <= 3 {
		c.answers(questions)
		return nil
	}
	file, err := c.path(c.Docs, "civil.xml")
	if err != nil && c.Data != "" {
		// Data may be the split's folder, and the code serves all splits.
		if beside := filepath.Join(c.Data, "..", "civil.xml"); exists(beside) {
			file, err = beside, nil
		}
	}
	if err != nil {
		return err
	}
	code, err := load.CivilCode{File: engine.Path(file)}.Run(ctx)
	if err != nil {
		return err
	}
	c.articles(questions, code)
	return nil
}

func task4(ctx context.Context, c *checker) error {
	questions, err := c.questions(ctx, "task4.xml")
	if err != nil {
		return err
	}
	c.answers(questions)
	return nil
}

// questions returns the sorted ids of the questions that the submission answers.
// A file named as in H30.task4.TAG answers that year of the training data, if
// there is one.
func (c *checker) questions(ctx context.Context, testFile string) ([]string, error) {
	year, _, _ := strings.Cut(filepath.Base(c.File), ".")
	if statute.CalendarYear(year) == 0 {
		year = ""
	}
	folder := c.Queries
	if folder == "" && (year != "" || c.Split == "train") {
		folder = filepath.Join(c.Data, "train")
	}
	// Both languages have the same ids.
	for _, language := range []string{"jp", "en"} {
		if ids, err := questionIDs(ctx, folder, statute.Choice{Language: language, Year: year}); err == nil {
			return ids, nil
		}
	}
	if c.Queries != "" || c.Split == "train" {
		return questionIDs(ctx, folder, statute.Choice{Language: "auto", Year: year})
	}
	file, err := c.path("", testFile, "labels.xml")
	if err != nil {
		return nil, err
	}
	return questionIDs(ctx, file, statute.Choice{})
}

func questionIDs(ctx context.Context, path string, choice statute.Choice) ([]string, error) {
	pairs, err := statute.ReadPairs(ctx, path, choice)
	ids := make([]string, len(pairs))
	for i, p := range pairs {
		ids[i] = p.ID
	}
	return ids, err
}

// asks records a problem unless the row is about one of the sorted questions.
func (c *checker) asks(questions []string, r row) bool {
	_, ok := slices.BinarySearch(questions, r.columns[0])
	if !ok {
		c.problemf(r.line, "%s is not one of the questions", r.columns[0])
	}
	return ok
}

func (c *checker) answers(questions []string) {
	rows, tag := c.rows("question", "Y|N", "tag")
	answered, yes := map[string]bool{}, 0
	for _, r := range rows {
		question, answer := r.columns[0], r.columns[1]
		switch {
		case !c.asks(questions, r):
		case answered[question]:
			c.problemf(r.line, "question %s is answered twice", question)
		case answer == "Y":
			yes++
		case answer != "N":
			c.problemf(r.line, "the answer is %q, not Y or N", answer)
		}
		answered[question] = true
	}
	c.covers(questions, answered)
	c.Summary = fmt.Sprintf("run %s, %d answers, of which %d are Y", tag, len(rows), yes)
}

func (c *checker) articles(questions []string, code ir.Docs) {
	rows, tag := c.rows("question", "Q0", "article", "rank", "score", "tag")
	answered, listed, lastScore := map[string]bool{}, map[string]int{}, map[string]float64{}
	seen := map[[2]string]int{}
	for _, r := range rows {
		question, article := r.columns[0], r.columns[2]
		listed[question]++
		score, scoreErr := strconv.ParseFloat(r.columns[4], 64)
		switch first := seen[[2]string{question, article}]; {
		case !c.asks(questions, r):
		case r.columns[1] != "Q0":
			c.problemf(r.line, "the second column is %q, not Q0", r.columns[1])
		case code.Pieces(article) == nil:
			c.problemf(r.line, "article %s is not in the code", article)
		case first > 0:
			c.problemf(r.line, "the article repeats line %d", first)
		case r.columns[3] != strconv.Itoa(listed[question]):
			c.problemf(r.line, "the rank is %s, and this is article number %d of the question", r.columns[3], listed[question])
		case listed[question] == submission.MostArticles+1:
			c.problemf(r.line, "question %s has more than %d articles", question, submission.MostArticles)
		case scoreErr != nil || math.IsNaN(score) || math.IsInf(score, 0):
			c.problemf(r.line, "the score %q is not a number", r.columns[4])
		case answered[question] && score > lastScore[question]:
			c.problemf(r.line, "the score rises down the ranks, and trec_eval would reorder them")
		}
		answered[question], lastScore[question], seen[[2]string{question, article}] = true, score, r.line
	}
	c.covers(questions, answered)
	c.Summary = fmt.Sprintf("run %s, %d articles for %d questions", tag, len(rows), len(questions))
}
