// A small MCP Apps host on the official bridge. The test bundles it into a blank page.
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

/** What the specification has a host enforce on a view that declares no origin. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

window.asked = [];

window.show = async ({ html, input, result, theme }) => {
  const frame = Object.assign(document.createElement('iframe'), { title: 'View', sandbox: 'allow-scripts' });
  frame.style = 'display: block; width: 100%; border: 0';
  document.body.style.margin = 0;
  document.body.append(frame);
  const capabilities = { openLinks: {}, serverTools: {}, message: { text: {} } };
  const bridge = new AppBridge(null, { name: 'Test host', version: '1' }, capabilities, { hostContext: { theme } });
  const note = async (params) => {
    window.asked.push(params.url ?? params.content[0].text);
    return {};
  };
  Object.assign(bridge, {
    onopenlink: note,
    onmessage: note,
    oncalltool: (params) => window.callTool(params),
    onsizechange: ({ height }) => frame.style.setProperty('height', `${height}px`),
    async oninitialized() {
      await bridge.sendToolInput({ arguments: input });
      await bridge.sendToolResult(result);
    },
  });
  window.setTheme = (next) => bridge.setHostContext({ theme: next });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace('<title>', `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>`);
};
