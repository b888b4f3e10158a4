package statslog

import (
	"io"

	"gopkg.in/natefinch/lumberjack.v2"
)

// olderFiles is how many files a rotating log keeps beside the one that it writes.
const olderFiles = 9

// Rotating returns a file that is renamed, with the time in its name, whenever it would grow past a size.
func Rotating(path string, mebibytes int) io.WriteCloser {
	return &lumberjack.Logger{Filename: path, MaxSize: mebibytes, MaxBackups: olderFiles}
}
