package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/impl/dashboard"
	"github.com/hermes-conformance/hermes-conformance/impl/internal/edition"
)

const maxSecretBytes = 4096

type dashboardFlags struct {
	host     string
	port     uint16
	insecure bool

	issuer, clientID, secretFile string
	allow                        []string
}

func dashboardCommand() *cobra.Command {
	var f dashboardFlags
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Serve a web page that lists the profile's sandboxes",
		Long: `Serve a read-only web page and API that list the profile's sandboxes.

On 127.0.0.1, localhost and ::1 there is no login. Any other host needs an
OpenID Connect provider and a list of who may enter, or an account in
$HERMES_DASHBOARD_BASIC_AUTH_USERNAME and _PASSWORD, or else --insecure,
which from --edition 0.18.0 has no effect.`,
		Example: `  hermes-sandbox dashboard
  hermes-sandbox dashboard --host 0.0.0.0 --allow kim@example.com \
    --oidc-issuer https://id.example.com --oidc-client-id sandboxes \
    --oidc-client-secret-file /run/secrets/oidc`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("task") {
				return errors.New("the dashboard shows every task of the profile: leave out --task")
			}
			f.host = strings.Trim(f.host, "[]")
			server, err := f.newServer(cmd)
			if err != nil {
				return err
			}
			return f.serve(cmd, server)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.host, "host", "127.0.0.1", "the address to listen on")
	flags.Uint16Var(&f.port, "port", 9119, "the port to listen on; 0 picks a free one")
	flags.BoolVar(&f.insecure, "insecure", false, "ask for no login, on any host ($HERMES_DASHBOARD_INSECURE)")
	flags.StringVar(&f.issuer, "oidc-issuer", "", "the provider's `URL` ($HERMES_DASHBOARD_OIDC_ISSUER)")
	flags.StringVar(&f.clientID, "oidc-client-id", "", "the dashboard's client `ID` there ($HERMES_DASHBOARD_OIDC_CLIENT_ID)")
	flags.StringVar(&f.secretFile, "oidc-client-secret-file", "", "a `FILE` with its secret (or the secret itself in $HERMES_DASHBOARD_OIDC_CLIENT_SECRET)")
	flags.StringSliceVar(&f.allow, "allow", nil, "`WHO` may enter: an email address or sub:SUBJECT; repeatable ($HERMES_DASHBOARD_ALLOW)")
	return cmd
}

func (f dashboardFlags) newServer(cmd *cobra.Command) (*dashboard.Server, error) {
	options := dashboard.Options{
		Host:     f.host,
		Insecure: f.insecure,
		Password: dashboard.PasswordFromEnv(os.Getenv),
		Edition:  selectedEdition(cmd),
		Version:  buildVersion(),
		Logger:   slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
	}
	var err error
	if !cmd.Flags().Changed("insecure") {
		if options.Insecure, err = dashboard.InsecureFromEnv(os.Getenv); err != nil {
			return nil, err
		}
	}
	if options.OIDC, err = f.provider(); err != nil {
		return nil, err
	}
	if options.Sandboxes, err = newManager(cmd); err != nil {
		return nil, err
	}
	server, err := dashboard.New(options)
	if errors.Is(err, dashboard.ErrNoProvider) {
		otherwise := "serve without a login by --insecure or HERMES_DASHBOARD_INSECURE=1"
		if followed, _ := edition.Parse(options.Edition); followed.NoBypass { // New has checked the edition.
			otherwise = "serve on --host 127.0.0.1"
		}
		return nil, fmt.Errorf("%w: give --oidc-issuer, --oidc-client-id, --oidc-client-secret-file and --allow, or set HERMES_DASHBOARD_BASIC_AUTH_USERNAME and _PASSWORD, or %s", err, otherwise)
	}
	if err == nil && (options.OIDC != nil || options.Password != nil) && server.Token() != "" {
		options.Logger.Warn("the identity provider is not used: there is no login on a loopback host or in insecure mode")
	}
	return server, err
}

// provider returns nil if no part of one is configured.
func (f dashboardFlags) provider() (*dashboard.OIDC, error) {
	oidc := dashboard.OIDC{
		Issuer:       strings.TrimSpace(cmp.Or(f.issuer, os.Getenv("HERMES_DASHBOARD_OIDC_ISSUER"))),
		ClientID:     strings.TrimSpace(cmp.Or(f.clientID, os.Getenv("HERMES_DASHBOARD_OIDC_CLIENT_ID"))),
		ClientSecret: strings.TrimSpace(os.Getenv("HERMES_DASHBOARD_OIDC_CLIENT_SECRET")),
	}
	allow := f.allow
	if allow == nil {
		allow = strings.Split(os.Getenv("HERMES_DASHBOARD_ALLOW"), ",")
	}
	for _, entry := range allow {
		if entry = strings.TrimSpace(entry); entry != "" {
			oidc.Allow = append(oidc.Allow, entry)
		}
	}
	if f.secretFile != "" {
		var err error
		if oidc.ClientSecret, err = readSecret(f.secretFile); err != nil {
			return nil, fmt.Errorf("reading the client secret: %w", err)
		}
	}
	if oidc.Issuer+oidc.ClientID+oidc.ClientSecret == "" && len(oidc.Allow) == 0 {
		return nil, nil
	}
	return &oidc, nil
}

// readSecret drops the byte-order mark and the line ending that an editor adds.
func readSecret(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSecretBytes+1))
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if len(data) > maxSecretBytes || secret == "" || strings.ContainsAny(secret, "\n\x00") {
		return "", fmt.Errorf("%s must hold one line of UTF-8 text, of up to %d bytes", path, maxSecretBytes)
	}
	return secret, nil
}

func (f dashboardFlags) serve(cmd *cobra.Command, server *dashboard.Server) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", net.JoinHostPort(f.host, strconv.Itoa(int(f.port))))
	if err != nil {
		return fmt.Errorf("%w: choose another --host or --port", err)
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	fmt.Fprintf(cmd.OutOrStdout(), "Serving the dashboard at http://%s\n", net.JoinHostPort(cmp.Or(f.host, host), port))
	return server.Serve(ctx, listener)
}
