package pipeline

import (
	"context"

	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// Model gives the classes and methods of the build.
func (c *Compiler) Model(ctx context.Context) (*target.Model, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.load(ctx)
}
