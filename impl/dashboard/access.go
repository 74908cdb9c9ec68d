package dashboard

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// ProviderName is the identity provider's name in the dashboard's API, as in
// /auth/login?provider=oidc.
const ProviderName = "oidc"

const subjectPrefix = "sub:"

// OIDC describes an OpenID Connect provider, and who may enter through it.
// Register <the dashboard's address>/auth/callback there as the redirect URI.
type OIDC struct {
	// Issuer is the provider's URL, exactly as its tokens state it. It must be
	// https, except on loopback.
	Issuer string
	// ClientID and ClientSecret are the dashboard's registration there.
	ClientID, ClientSecret string
	// Allow lists who may enter, and must not be empty. An entry is an email
	// address, which the provider must have verified, or "sub:" and a subject.
	Allow []string
}

// user is a person as the provider describes them.
type user struct {
	subject, email, name string
	// saysIfVerified is false where the provider left email_verified out.
	emailVerified, saysIfVerified bool
	byPassword                    bool
}

func (o OIDC) validate() error {
	issuer, err := url.Parse(o.Issuer)
	switch {
	case o.Issuer == "":
		return errors.New("the OIDC issuer is missing")
	case err != nil || issuer.Host == "" || issuer.User != nil || issuer.RawQuery != "" || issuer.Fragment != "":
		return errors.New("the OIDC issuer must be a URL such as https://id.example.com, with no password, query or fragment")
	case issuer.Scheme != "https" && (issuer.Scheme != "http" || !isLoopback(issuer.Hostname())):
		return fmt.Errorf("the OIDC issuer %q must use https", o.Issuer)
	case o.ClientID == "":
		return errors.New("the OIDC client id is missing")
	case o.ClientSecret == "":
		return errors.New("the OIDC client secret is missing")
	case len(o.Allow) == 0:
		return errors.New("the list of who may enter is empty: allow at least one email address or sub:SUBJECT")
	}
	for _, entry := range o.Allow {
		if !isAllowEntry(entry) {
			return fmt.Errorf("cannot allow %q: give one whole email address, or sub:SUBJECT", entry)
		}
	}
	return nil
}

func isAllowEntry(entry string) bool {
	if subject, found := strings.CutPrefix(entry, subjectPrefix); found {
		return subject != ""
	}
	local, domain, _ := strings.Cut(entry, "@")
	return local != "" && domain != "" && !strings.ContainsAny(entry, "*<>, \t\r\n")
}

func (o OIDC) allows(u user) bool {
	return slices.ContainsFunc(o.Allow, func(entry string) bool {
		if subject, found := strings.CutPrefix(entry, subjectPrefix); found {
			return subject == u.subject
		}
		return u.emailVerified && lowerASCII(entry) == lowerASCII(u.email)
	})
}

// lowerASCII leaves other letters alone: Unicode's rules would turn the Kelvin
// sign into a "k", and so one person's address into another's.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, s)
}
