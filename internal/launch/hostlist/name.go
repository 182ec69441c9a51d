package hostlist

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const longestName = 300

// No part of a name starts with a dash, and none has a character that means something to a shell.
var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w[\w.-]*@)?[\w:][\w.:%-]*$`) })

// CheckName refuses what ssh or a shell could take for anything but a host.
func CheckName(name string) error {
	host := name[strings.IndexByte(name, '@')+1:]
	_, notAddress := netip.ParseAddr(host)
	if len(name) > longestName || !namePattern().MatchString(name) ||
		notAddress != nil && (strings.ContainsAny(host, ":%") || strings.Trim(host, "0123456789") == "") {
		return fmt.Errorf("%.60q is not a host name: want [USER@]NAME or an IP address", name)
	}
	return nil
}

// Unify checks the names, and gives each host one spelling. That of this host is empty, as it may be already.
func Unify(names []string) ([]string, error) {
	spellings := map[string]string{"": ""}
	unified := make([]string, len(names))
	for i, name := range names {
		key := fold(name)
		if _, known := spellings[key]; !known {
			if err := CheckName(name); err != nil {
				return nil, err
			}
			if spellings[key] = name; isHere(key) {
				spellings[key] = ""
			}
		}
		unified[i] = spellings[key]
	}
	return unified, nil
}

// fold keeps the case of a user's name.
func fold(name string) string {
	at := strings.IndexByte(name, '@') + 1
	return name[:at] + strings.ToLower(name[at:])
}

// isHere asks no name server: under a name that it does not know, this host is reached over ssh like any other.
func isHere(name string) bool {
	if ip, err := netip.ParseAddr(name); err == nil {
		return IsOwn(ip)
	}
	own, _ := os.Hostname()
	short, _, _ := strings.Cut(own, ".")
	return name == "localhost" || strings.EqualFold(name, own) || strings.EqualFold(name, short)
}

// IsOwn reports whether an interface of this host has the address.
func IsOwn(ip netip.Addr) bool {
	addresses, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(addresses, func(address net.Addr) bool {
		prefix, err := netip.ParsePrefix(address.String())
		return err == nil && prefix.Addr() == ip.Unmap()
	})
}
