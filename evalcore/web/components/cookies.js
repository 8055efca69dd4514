const YEAR = 365 * 24 * 3600;

export default function ({ data }) {
  for (const [name, value] of Object.entries(data)) {
    document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=${YEAR}; samesite=lax`;
  }
}
