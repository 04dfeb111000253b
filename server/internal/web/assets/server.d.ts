// The server writes server.js, in web.go.

/** The names of its games. The first is that of a room whose name has no slash. */
export const games: string[];
export const needsToken: boolean;
