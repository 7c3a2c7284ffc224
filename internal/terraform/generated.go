package terraform

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/slipway-aks/slipway/internal/arm"
	"github.com/slipway-aks/slipway/internal/tfvalue"
)

// isGenerated tells the types that make their result once, from arguments that cannot change.
func isGenerated(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	return provider == "random" || provider == "tls" || provider == "time"
}

// generatedParts returns what its arguments tell about the results of a random
// value or a key, in the form of [Answer.Unknowns].
func generatedParts(resourceType string, written cty.Value) map[string]arm.Unknown {
	if !isGenerated(resourceType) {
		return nil
	}
	arguments := tfvalue.ToARM(written)
	switch resourceType {
	case "random_password":
		return map[string]arm.Unknown{"result": {Length: size(written, "length")}}
	case "random_string":
		text := arm.Unknown{Length: size(written, "length")}
		return map[string]arm.Unknown{"result": text, "id": text}
	case "tls_private_key":
		kinds := map[string]string{"RSA": "ssh-rsa ", "ECDSA": "ecdsa-sha2-", "ED25519": "ssh-ed25519 "}
		armored := arm.Unknown{Prefix: "-----BEGIN "}
		return map[string]arm.Unknown{
			"public_key_openssh": {Prefix: kinds[arguments.Field("algorithm").Text()]},
			"public_key_pem":     armored, "private_key_pem": armored, "private_key_openssh": armored,
		}
	case "random_id":
		bytes, prefix := size(written, "byte_length"), arguments.Field("prefix")
		encoded := func(length int) (u arm.Unknown) {
			if !prefix.IsSecret() {
				u.Prefix = prefix.Text()
			}
			if length > 0 && (prefix.IsUnset() || prefix.Kind() == arm.KindString) {
				u.Length = utf8.RuneCountInString(prefix.Text()) + length
			}
			return u
		}
		return map[string]arm.Unknown{
			"id":      {Length: base64.RawURLEncoding.EncodedLen(bytes)},
			"b64_url": encoded(base64.RawURLEncoding.EncodedLen(bytes)),
			"b64_std": encoded(base64.StdEncoding.EncodedLen(bytes)),
			"hex":     encoded(hex.EncodedLen(bytes)),
			"dec":     encoded(0),
		}
	}
	return nil
}

// size returns an argument that is a positive whole number, or 0 if it is not known to be one.
func size(written cty.Value, name string) int {
	v, given := tfvalue.Attributes(written)[name]
	if !given {
		return 0
	}
	number, err := converted(v, cty.Number)
	if err != nil {
		return 0
	}
	if n, ok := tfvalue.ToARM(number).AsInt(); ok && 0 < n && n <= maxStringBytes {
		return int(n)
	}
	return 0
}

// addOwnResults adds to a resource's attributes the results that need no provider to foresee.
func (e *evaluation) addOwnResults(attributes map[string]cty.Value, instance *Instance, o open) {
	switch instance.Address.Type {
	case "random_password":
		if _, deployed := attributes["result"]; !deployed {
			attributes["result"] = o.unknown("result").Mark(tfvalue.Sensitive{})
		}
	case "terraform_data":
		input, given := attributes["input"]
		switch {
		case !given:
		case instance.Action == None || e.Deployed:
			attributes["output"] = input
		default:
			identity := tfvalue.IdentityOf(input)
			if input.IsKnown() {
				identity = tfvalue.Identity{Expression: fingerprint("output", input)}
			}
			output := cty.DynamicVal.Mark(tfvalue.Awaited{Address: o.address, Attribute: "output"})
			attributes["output"] = tfvalue.WithIdentity(output, identity)
		}
	}
}
