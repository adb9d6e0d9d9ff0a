package audittest

import "os"

// Golden ends the test unless got is what a file holds. With UPDATE=1 in the environment, it writes the file.
func Golden(t T, path, got string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		WriteFile(t, path, got)
	}
	want, err := os.ReadFile(path)
	Check(t, err)
	if got != string(want) {
		t.Fatalf("this differs from %s; if it is right, run the test with UPDATE=1:\n%s", path, got)
	}
}
