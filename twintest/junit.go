package twintest

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"strings"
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
	Errors   int         `xml:"errors,attr"` // always 0, but some readers require it
	Seconds  seconds     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Seconds seconds       `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *struct{}     `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

// seconds is written as a plain decimal: JUnit's readers take no exponent.
type seconds float64

func (s seconds) MarshalXMLAttr(name xml.Name) (xml.Attr, error) {
	return xml.Attr{Name: name, Value: strconv.FormatFloat(float64(s), 'f', 3, 64)}, nil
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
		suite.Seconds += seconds(s.Seconds)
		for _, test := range s.Tests {
			one := g.junitCase(s.File, test.Name)
			one.Seconds, one.Output = seconds(test.Seconds), test.Output
			if test.Outcome == Skip {
				one.Skipped = &struct{}{}
			}
			suite.Cases = append(suite.Cases, one)
		}
	}
	for _, problem := range g.Problems {
		// A problem outside any test belongs to the file, or else to the gem.
		suite.fail(g.junitCase(problem.File, cmp.Or(problem.Test, problem.File, g.Name)), problem)
	}
	suite.Tests = len(suite.Cases)
	for _, one := range suite.Cases {
		if one.Failure != nil {
			suite.Failures++
		}
		if one.Skipped != nil {
			suite.Skipped++
		}
	}
	return suite
}

// junitCase names a class GEM.FILE. Readers part that at its last dot, so it may have no other.
func (g GemReport) junitCase(file, name string) junitCase {
	undotted := strings.NewReplacer(".rb", "", ".", "_")
	class := undotted.Replace(g.Name) + "." + undotted.Replace(cmp.Or(file, g.Name))
	return junitCase{Class: class, Name: name, File: file}
}

// fail adds a problem to a case, and the case to the suite if it is new.
func (s *junitSuite) fail(named junitCase, problem Problem) {
	i := slices.IndexFunc(s.Cases, func(c junitCase) bool { return c.File == named.File && c.Name == named.Name })
	if i < 0 {
		i, s.Cases = len(s.Cases), append(s.Cases, named)
	}
	failed := &s.Cases[i]
	failed.Skipped = nil // a reader would count a case that is both as skipped
	if failed.Failure == nil {
		failed.Failure = &junitFailure{Type: problem.Kind, Message: problem.heading()}
	}
	failed.Failure.Text += problem.String() + "\n"
}
