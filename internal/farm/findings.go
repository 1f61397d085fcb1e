package farm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/triage"
)

// A finish is the job of shrinking and reducing a new finding. It is queued in the
// transaction that makes the finding, so each cause gets exactly one.
type finish struct {
	ID string `json:"id"`
}

func (finish) Kind() string { return "finish" }

func (l lane) Entries(ctx context.Context, _ string) ([]campaign.Entry, error) {
	entries, err := l.entries(ctx, l.pool)
	return entries, fromDatabase(err)
}

func (l lane) entries(ctx context.Context, db querier) ([]campaign.Entry, error) {
	rows, _ := db.Query(ctx, `SELECT entry FROM refract_findings WHERE lane = $1 AND merged_into IS NULL ORDER BY found_at`, l.id)
	return pgx.CollectRows(rows, pgx.RowTo[campaign.Entry])
}

func (l lane) File(ctx context.Context, f triage.Finding, render func(*triage.Finding) (campaign.Files, error)) (filing campaign.Filing, err error) {
	err = l.locked(ctx, func(tx pgx.Tx, _ *laneRow) error {
		entries, err := l.entries(ctx, tx)
		if err != nil {
			return err
		}
		if filing = campaign.Place(entries, campaign.EntryOf(&f)); filing.New {
			filing.ID, err = l.add(ctx, tx, f.Finished)
		}
		if f.ID = filing.ID; err == nil && filing.Write {
			err = l.write(ctx, tx, &f, render)
		}
		if err == nil && filing.Merge != "" {
			err = l.merge(ctx, tx, filing.Merge, filing.ID)
		}
		return err
	})
	return filing, err
}

// add makes the row of a new finding.
func (l lane) add(ctx context.Context, tx pgx.Tx, finished bool) (id string, err error) {
	var number int
	var foundAt float64
	err = tx.QueryRow(ctx, `
		UPDATE refract_campaigns SET findings = findings + 1 WHERE id = $1
		RETURNING findings, extract(epoch FROM clock_timestamp() - started_at)`, l.campaign.ID).Scan(&number, &foundAt)
	if err != nil {
		return "", err
	}
	id = campaign.ID(number)
	_, err = tx.Exec(ctx, `INSERT INTO refract_findings (lane, id, found_at) VALUES ($1, $2, $3)`, l.id, id, foundAt)
	if err == nil && !finished {
		const attempts = 5 // after which it stays as it is, rather than keep the campaign running
		_, err = l.jobs.InsertTx(ctx, tx, finish{id}, &river.InsertOpts{Queue: l.queue(), Priority: finishPriority, MaxAttempts: attempts})
	}
	return id, err
}

func (l lane) write(ctx context.Context, tx pgx.Tx, f *triage.Finding, render func(*triage.Finding) (campaign.Files, error)) error {
	err := tx.QueryRow(ctx, `SELECT hits, found_at FROM refract_findings WHERE lane = $1 AND id = $2`, l.id, f.ID).Scan(&f.Hits, &f.FoundAt)
	if err != nil {
		return err
	}
	example, err := render(f)
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE refract_findings SET entry = $3, files = $4 WHERE lane = $1 AND id = $2`, l.id, f.ID, campaign.EntryOf(f), example)
	}
	return err
}

// merge leaves a row that forwards the hits which batches under way still have for a finding.
func (l lane) merge(ctx context.Context, tx pgx.Tx, id, into string) error {
	_, err := tx.Exec(ctx, `
		WITH kept AS (
			UPDATE refract_findings SET hits = hits + (SELECT hits FROM refract_findings WHERE lane = $1 AND id = $2)
			WHERE lane = $1 AND id = $3
		)
		UPDATE refract_findings SET merged_into = $3, hits = 0, entry = NULL, files = NULL
		WHERE lane = $1 AND $2 IN (id, merged_into)`, l.id, id, into)
	return err
}

// finding returns the finding with that id, or nil if it has been merged.
func (l lane) finding(ctx context.Context, id string) (*triage.Finding, error) {
	var example campaign.Files
	err := l.pool.QueryRow(ctx, `SELECT files FROM refract_findings WHERE lane = $1 AND id = $2`, l.id, id).Scan(&example)
	if err != nil || example == nil {
		return nil, err
	}
	return example.Finding()
}

func (l lane) KeepSelfError(ctx context.Context, example campaign.Files) (where string, err error) {
	text, err := json.Marshal(example)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(text) // each lane, and each attempt, makes the same mistake
	err = l.pool.QueryRow(ctx, `
		INSERT INTO refract_self_errors (campaign, digest, files)
		SELECT $1, $2, $3 WHERE (SELECT count(*) FROM refract_self_errors WHERE campaign = $1) < $4
		ON CONFLICT DO NOTHING RETURNING 'the database'`, l.campaign.ID, digest[:], text, campaign.MostSelfErrors).Scan(&where)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return where, fromDatabase(err)
}
