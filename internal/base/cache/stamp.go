package cache

import (
	"os"
	"strings"
)

// Stamp records the content of a file, the names in a directory, or that a path does not exist.
// Size and time only spare a later check from reading the content again.
type Stamp struct {
	Path     string `json:"path"`
	Size     int64  `json:"size,omitempty"`
	Modified int64  `json:"modified,omitempty"` // Unix nanoseconds
	IsDir    bool   `json:"dir,omitempty"`
	Content  Key    `json:"content,omitempty"` // empty if there is nothing to read
}

// StampOf stamps path as it is now.
func StampOf(path string) Stamp {
	stamp := statStamp(path)
	if stamp.IsDir {
		entries, _ := os.ReadDir(path)
		var names []string
		for _, entry := range entries {
			// Editors come and go with such files.
			if name := entry.Name(); !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, "~") {
				names = append(names, name)
			}
		}
		stamp.Content = KeyOf(names...)
	} else if content, err := os.ReadFile(path); err == nil {
		stamp.Content = KeyOf(string(content))
	}
	return stamp
}

func statStamp(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{Path: path}
	}
	return Stamp{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano(), IsDir: info.IsDir()}
}

// Holds reports whether the path still has the stamped content.
func (s Stamp) Holds() bool {
	now := statStamp(s.Path)
	now.Content = s.Content
	return now == s || StampOf(s.Path).Content == s.Content
}
