package twintest

import (
	"encoding/xml"
	"io"
	"slices"
)

type junitSuites struct {
	XMLName  xml.Name     `xml:"testsuites"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Suites   []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    Kind   `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the report as JUnit XML, with a suite for each gem. A case fails if the
// gate has a problem with it; a test that fails alike in every variant passes, with its output.
func (r *Report) WriteJUnit(w io.Writer) error {
	var document junitSuites
	for _, g := range r.Gems {
		suite := g.junit()
		document.Suites = append(document.Suites, suite)
		document.Tests += suite.Tests
		document.Failures += suite.Failures
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func (g GemReport) junit() junitSuite {
	suite := junitSuite{Name: g.Name}
	for _, s := range g.Suites {
		suite.Seconds += s.Seconds
		for _, test := range s.Tests {
			one := junitCase{Class: s.File, Name: test.Name, Output: test.Output}
			if test.Outcome == Skip {
				one.Skipped = &struct{}{}
				suite.Skipped++
			}
			suite.Cases = append(suite.Cases, one)
		}
	}
	for _, problem := range g.Problems {
		// A problem outside any test belongs to the file, or else to the gem.
		class, name := problem.File, problem.Test
		if class == "" {
			class = g.Name
		}
		if name == "" {
			name = class
		}
		i := slices.IndexFunc(suite.Cases, func(c junitCase) bool { return c.Class == class && c.Name == name })
		if i < 0 {
			i, suite.Cases = len(suite.Cases), append(suite.Cases, junitCase{Class: class, Name: name})
		}
		if suite.Cases[i].Failure == nil {
			suite.Cases[i].Failure = &junitFailure{Type: problem.Kind, Message: problem.heading()}
			suite.Failures++
		}
		suite.Cases[i].Failure.Text += problem.String() + "\n"
	}
	suite.Tests = len(suite.Cases)
	return suite
}
