/**
 * The API's replies, as far as the site reads them.
 *
 * @typedef {Record<string, string | number | boolean | Blob | null>} Values
 * @typedef {{name: string, title: string, artist: string | null, year: string | null, medium?: string | null,
 *   credit?: string | null, offers: string[]}} Style
 * @typedef {{title: string, description: string, default: Values[string], type?: string, minimum?: number,
 *   maximum?: number, enum?: string[], maxItems?: number, anyOf?: Setting[]}} Setting
 * @typedef {{name: string, when: Values, credits_per_megapixel: number, previews: boolean, keyless: boolean,
 *   video: boolean, phone_photo_credits: number}} Tier
 * @typedef {{name: string, title: string, summary: string, needs: string, settings: Record<string, Setting>,
 *   tiers: Tier[]}} Method
 * @typedef {{credits: number, cents: number, currency: string}} Pack
 * @typedef {{default: string, methods: Method[], video: Tier, learning: Tier & {available: boolean}, packs: Pack[],
 *   limits: Record<string, number>}} Catalogue
 * @typedef {{id: string, token: string, status: string, progress: number, output: string | null, width: number,
 *   height: number, error: {detail: string} | null, expires_at: string, urls: Record<string, string>, kind: string,
 *   format: string, method: string, settings: Values, crop: number[] | null}} Job
 * @typedef {{name: string | null, title: string | null, artist: string | null, year: string | null,
 *   weight: number}} Credit
 * @typedef {{title: string, width: number, height: number, method: string, settings: Values, styles: Credit[]}} Shown
 * @typedef {Shown & {id: string, image: string, thumbnail: string, rating: number | null, ratings: number,
 *   state?: string}} Post
 */

export {};
