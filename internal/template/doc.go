// Package template does what Azure Resource Manager does with a template: it
// binds parameters, evaluates expressions, expands loops and nested
// deployments, and yields requests in dependency order. It knows nothing of
// any resource provider.
//
// [Load] reads Bicep or ARM JSON from disk, and [Deployment.Run] evaluates it,
// either against a [Cloud] or alone. Alone, whatever only Azure could say is
// unknown. Values keep their origin and their secrecy throughout.
package template
