// Requests to the server that sent this page.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function request(path, body) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, body && post).catch(() => {
    throw new Refusal("The server does not answer. Start `euchre serve`, and reload.");
  });
  if (!response.ok) {
    const { error } = await response.json().catch(() => ({}));
    throw new Refusal(error ?? `The server failed with status ${response.status}.`, response.status);
  }
  return response;
}

export const ask = async (path, body) => (await request(path, body)).json();
