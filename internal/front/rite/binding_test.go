package rite

import (
	"fmt"
	"testing"
)

func TestBind(t *testing.T) {
	all := Params{Required: 1, Optional: 2, Rest: true, Post: 1}
	noRest := Params{Required: 1, Optional: 1, Post: 1}
	for _, test := range []struct {
		params     Params
		count      int
		want       string
		isAccepted bool
	}{
		{all, 0, "{[] [] []}", false},
		{all, 1, "{[1] [] []}", false},
		{all, 2, "{[1] [] [2]}", true},
		{all, 3, "{[1 2] [] [3]}", true},
		{all, 6, "{[1 2 3] [4 5] [6]}", true},
		{noRest, 3, "{[1 2] [] [3]}", true},
		{noRest, 5, "{[1 2] [] [3]}", false},
		{Params{}, 1, "{[] [] []}", false},
	} {
		got := fmt.Sprint(Bind(test.params, []int{1, 2, 3, 4, 5, 6}[:test.count]))
		if isAccepted := test.params.Accepts(test.count); got != test.want || isAccepted != test.isAccepted {
			t.Errorf("%+v with %d arguments: %s, accepted: %v", test.params, test.count, got, isAccepted)
		}
	}
}
