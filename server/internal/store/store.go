// Package store keeps finished matches in a SQLite file.
package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"
	_ "github.com/ncruces/go-sqlite3/driver" // SQLite without cgo
)

const (
	applicationID = 0x6172656e // "aren"
	schemaVersion = 1
)

const schema = `
CREATE TABLE matches (
	id        INTEGER PRIMARY KEY AUTOINCREMENT,
	game      TEXT NOT NULL,
	room      TEXT NOT NULL,
	ended     TEXT NOT NULL,    -- RFC 3339, in UTC
	seed      INTEGER NOT NULL, -- its 64 bits, read as signed
	tick_rate INTEGER NOT NULL,
	seconds   INTEGER NOT NULL,
	coins     INTEGER NOT NULL,
	steps     INTEGER NOT NULL,
	events    BLOB NOT NULL
) STRICT;
CREATE TABLE standings (
	match_id INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
	place    INTEGER NOT NULL, -- from 1
	player   INTEGER NOT NULL,
	name     TEXT NOT NULL,
	score    INTEGER NOT NULL,
	PRIMARY KEY (match_id, place)
) STRICT;`

var (
	errForeign        = errors.New("it is not a database of arena's matches: name another file")
	errReadOnlyFolder = errors.New("SQLite cannot make its files beside it: copy it, with any -wal file, to a folder that you can write to")
)

// The ways to open a file, as SQLite's URI parameters.
const (
	forWriting = "mode=rw&_pragma=busy_timeout(2000)&_pragma=synchronous(full)"
	forReading = "mode=ro&_pragma=busy_timeout(2000)"
	// asImmutable takes no locks and ignores any write-ahead log, so it needs no file beside the database.
	asImmutable = forReading + "&immutable=1"
)

// open checks the file's header itself, since SQLite may alter a file just by opening it.
func open(path, parameters string) (*sql.DB, error) {
	create, flags := parameters == forWriting, os.O_RDONLY
	if create {
		flags = os.O_RDWR | os.O_CREATE
	}
	if err := checkHeader(path, flags); err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{
		Scheme: "file", OmitHost: true, Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: parameters,
	}
	db, err := sql.Open("sqlite3", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := prepare(db, create); err != nil {
		_ = db.Close()
		if errors.Is(err, sqlite3.CANTOPEN) || errors.Is(err, sqlite3.READONLY) {
			return nil, errReadOnlyFolder
		}
		return nil, err
	}
	return db, nil
}

func checkHeader(path string, flags int) error {
	file, err := os.OpenFile(path, flags, 0o666)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return pathErr.Err // the caller names the path
	}
	defer file.Close()
	var header [100]byte
	n, _ := io.ReadFull(file, header[:])
	switch {
	case n == 0:
		return nil
	case !bytes.HasPrefix(header[:], []byte("SQLite format 3\x00")) || binary.BigEndian.Uint32(header[68:]) != applicationID:
		return errForeign
	}
	return checkVersion(int(binary.BigEndian.Uint32(header[60:])))
}

func checkVersion(version int) error {
	if version > schemaVersion {
		return fmt.Errorf("it has schema version %d, and this arena knows only %d: use a newer arena", version, schemaVersion)
	}
	return nil
}

// prepare gives an empty file its schema. That comes before the switch to WAL,
// so that the file's own header has the application's id.
func prepare(db *sql.DB, create bool) error {
	var version int
	err := db.QueryRow("PRAGMA user_version").Scan(&version)
	switch {
	case err != nil:
		return err
	case version != 0:
		return checkVersion(version)
	case !create:
		return errors.New("it is empty: arena serve --db fills it")
	}
	const script = "BEGIN IMMEDIATE; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT; PRAGMA journal_mode = wal"
	_, err = db.Exec(fmt.Sprintf(script, schema, applicationID, schemaVersion))
	return err
}

func hasWriteAheadLog(path string) bool {
	target, _ := filepath.EvalSymlinks(path)
	info, err := os.Stat(target + "-wal")
	return err == nil && info.Size() > 0
}

// read runs query on the file at path, which it never changes.
func read(ctx context.Context, path string, query func(*sql.Tx) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot read %s: %w", path, err)
		}
	}()
	db, err := open(path, forReading)
	if errors.Is(err, errReadOnlyFolder) && !hasWriteAheadLog(path) {
		db, err = open(path, asImmutable) // a server that had the file open would have made a log
	}
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	return query(tx)
}
