package blobstore

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
)

// renewBefore is how long before they expire a role's keys are replaced, so that no request is
// signed with keys that expire on its way.
const renewBefore = 5 * time.Minute

// NewBucketWithRole is like [NewBucket], but finds its keys as AWS's own tools do, which covers
// the role of a pod, a task or an instance. It fetches them when it first needs them.
func NewBucketWithRole(address string) (*Bucket, error) {
	b, err := newBucket(address, os.Getenv)
	if err != nil {
		return nil, err
	}
	loaded, err := config.LoadDefaultConfig(context.Background(),
		config.WithDefaultRegion(b.region),
		config.WithLogger(logging.Nop{}),
		// All requests share one fetch of the keys, which their own deadlines do not end.
		config.WithHTTPClient(http.NewBuildableClient().WithTimeout(attemptTimeout)),
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewBefore }),
	)
	if err != nil {
		return nil, fmt.Errorf("reading AWS's configuration: %w", err)
	}
	b.keys = loaded.Credentials
	b.region = loaded.Region
	return b, nil
}
