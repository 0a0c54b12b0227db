package ir

import (
	"encoding/xml"
	"fmt"
	"strings"
)

// SVG draws the case's graph: the plaintiff's claims on the left, the
// defendant's on the right, and an arrow from each claim to those it defeats.
// All text is escaped and no element has an id, so a page can hold many.
func (j Judgment) SVG() string {
	const boxWidth, boxHeight, gap, pitch, top = 320, 44, 160, 54, 28
	var rows [2]int
	x, y := make([]int, len(j.Claims)), make([]int, len(j.Claims))
	for i, c := range j.Claims {
		side := 0
		if c.Defendant {
			side = 1
		}
		x[i], y[i] = 1+side*(boxWidth+gap), top+rows[side]*pitch
		rows[side]++
	}
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" role="img" font-family="sans-serif" font-size="13"><title>%s</title>`,
		2*boxWidth+gap+2, top+max(rows[0], rows[1])*pitch, escaped("Case "+j.ID+", "+j.Reason()))
	fmt.Fprintf(&b, `<g font-weight="bold" fill="currentColor"><text x="1" y="16">Plaintiff</text><text x="%d" y="16">Defendant</text></g>`, 1+boxWidth+gap)

	for to, attacks := range j.defeats() {
		for _, a := range attacks[:min(len(attacks), drawnAttacks)] {
			start, end, back, colour := x[a.From]+boxWidth, x[to], -10, "#2563eb"
			if j.Claims[a.From].Defendant {
				start, end, back, colour = x[a.From], x[to]+boxWidth, 10, "#d97706"
			}
			y0, y1, middle := y[a.From]+boxHeight/2, y[to]+boxHeight/2, (start+end)/2
			fmt.Fprintf(&b, `<g opacity="%.2f"><title>%s defeats %s with weight %.2f (confidence %.2f)</title>`,
				0.25+0.75*a.Weight, escaped(j.Claims[a.From].Name()), escaped(j.Claims[to].Name()), a.Weight, a.Confidence)
			fmt.Fprintf(&b, `<path d="M%d %dC%d %d %d %d %d %d" fill="none" stroke="%s" stroke-width="%.1f"/><path d="M%d %dl%d -5v10z" fill="%s"/></g>`,
				start, y0, middle, y0, middle, y1, end+back, y1, colour, 0.8+1.7*a.Weight, end, y1, back, colour)
		}
	}

	for i, c := range j.Claims {
		stands, detail := j.Rulings[i].Accepted, fmt.Sprintf("probability %.2f", j.Rulings[i].Probability)
		if d := j.Debate; d != nil {
			stands, detail = d.Stands[i], fmt.Sprintf("%s, support %.2f", detail, d.Support[i])
		}
		mark, fill, stroke := "✗", "#f3f4f6", "#9ca3af"
		if stands {
			mark, fill, stroke = "✓", "#dcfce7", "#16a34a"
		}
		fmt.Fprintf(&b, `<g transform="translate(%d %d)" fill="#111827"><title>%s</title><rect width="%d" height="%d" rx="6" fill="%s" stroke="%s"/>`,
			x[i], y[i], escaped(excerpt(c.Text, 400)+"\n"+j.status(i)), boxWidth, boxHeight, fill, stroke)
		fmt.Fprintf(&b, `<text x="8" y="18"><tspan font-weight="bold">%s %s</tspan> %s</text><text x="8" y="36">%s</text></g>`,
			mark, escaped(excerpt(c.Name(), 8)), detail, escaped(excerpt(c.Text, 22)))
	}
	b.WriteString("</svg>")
	return b.String()
}

// escaped makes text safe in XML, which unlike HTML has no place for control characters.
func escaped(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder never fails
	return b.String()
}
