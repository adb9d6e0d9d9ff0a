package queries

import "context"

// UsedNames lists the tools, skills and plugins that the sessions in scope use. A plugin reads name@version.
func (s *Store) UsedNames(ctx context.Context) ([]string, error) {
	return all[string](ctx, s, sql("used_names"))
}
