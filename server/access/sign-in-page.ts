const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; --line: light-dark(#8a93a2, #667085); }
body { margin: 0; min-height: 100dvh; display: grid; place-items: center;
  background: light-dark(#f6f7f9, #0e1116); color: light-dark(#171b22, #e6e9ee); }
main { box-sizing: border-box; width: min(30rem, 100vw - 2rem); padding: 1.75rem; border-radius: 10px;
  background: light-dark(#fff, #161a21); border: 1px solid light-dark(#dfe3e9, #2a303b); overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.3rem; }
form { display: grid; gap: .6rem; }
p, pre { margin: .9rem 0; }
code, pre { font: .9em ui-monospace, monospace; white-space: pre-wrap; }
pre, [role] { padding: .6rem .75rem; border-radius: 6px; background: light-dark(#eef0f4, #1f242d); }
[role=alert] { color: light-dark(#a01818, #ffb4ab); background: light-dark(#fdecec, #3a1717); }
[role=note] { color: light-dark(#714b00, #f5cf7a); background: light-dark(#fff4d9, #33280e); }
#token, button { padding: .5rem .75rem; border-radius: 6px; font: inherit; }
#token { border: 1px solid var(--line); background: none; }
button { border: 0; font-weight: 600; cursor: pointer;
  color: light-dark(#fff, #0e1116); background: light-dark(#2456c9, #8ab0ff); }
`;

function text(value: string): string {
  return value.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

interface Page {
  nonce: string;
  /** Where to go afterwards. */
  next: string;
  problem?: string;
  encrypted: boolean;
}

/** It loads nothing and runs no script, so no request from a stranger need reach Next, not even for a file. */
export function signInPage({ nonce, next, problem, encrypted }: Page): string {
  const unencrypted =
    '<p role="note">This connection is not encrypted, so others on the network could read your token. ' +
    'Use HTTPS or <code>kubectl port-forward</code> if you can.</p>';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Hookline</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${STYLE}</style>
<main>
<h1>Sign in to Hookline</h1>
<p>Paste a Kubernetes token whose owner may <code>get</code> <code>dashboards</code> in the API group
<code>hookline.dev</code>.</p>
${problem ? `<p role="alert">${text(problem)}</p>` : ''}${encrypted ? '' : unencrypted}
<form method="post" action="/sign-in">
<input type="hidden" name="next" value="${text(next)}">
<label for="token">Token</label>
<input id="token" name="token" type="password" autocomplete="off" required autofocus>
<label><input type="checkbox" name="stay"> Stay signed in on this screen until the token expires</label>
<button>Sign in</button>
</form>
<p>To make a token for a service account:</p>
<pre>kubectl create token ACCOUNT -n NAMESPACE</pre>
</main>
</html>
`;
}
