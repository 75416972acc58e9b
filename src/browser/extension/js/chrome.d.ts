// The parts of Chrome's extension API that are used here, and the types that the scripts share.

/** One worker at the other end of the host. */
type Peer = { isGone: boolean; send(message: object): void };
type Call = { id: number; method: string; params: object; sessionId?: string };

declare namespace chrome {
  type Event<Args extends unknown[]> = { addListener(listener: (...args: Args) => unknown): void };
  type Tab = { id: number; windowId: number };

  namespace runtime {
    type FromHost = { kind: "gone"; peer: number } | { kind: "cdp"; peer: number; text: string; more: boolean };
    type Port = { postMessage(message: object): void; onMessage: Event<[FromHost]>; onDisconnect: Event<[]> };
    const lastError: { message?: string } | undefined;
    const onStartup: Event<[]>;
    function connectNative(name: string): Port;
  }

  namespace alarms {
    const onAlarm: Event<[]>;
    function create(name: string, when: { periodInMinutes: number }): Promise<void>;
  }

  // `debugger` is a reserved word, so this one is exported under that name below.
  namespace debugging {
    type TargetInfo = { id: string; tabId?: number; title: string; url: string };
    type Session = { tabId?: number; sessionId?: string };
    const onEvent: Event<[Session, string, any]>;
    const onDetach: Event<[Session, string]>;
    function getTargets(): Promise<TargetInfo[]>;
    function attach(to: Session, version: string): Promise<void>;
    function detach(from: Session): Promise<void>;
    function sendCommand(to: Session, method: string, params: object, done: (result?: object) => void): void;
  }

  namespace downloads {
    type State = "in_progress" | "interrupted" | "complete";
    type DownloadItem = { id: number; url: string; finalUrl: string; filename: string; state: State };
    const onCreated: Event<[DownloadItem]>;
    const onChanged: Event<[{ id: number }]>;
    function search(query: { id: number }): Promise<[DownloadItem?]>;
  }

  namespace tabs {
    const onActivated: Event<[{ tabId: number; windowId: number }]>;
    const onRemoved: Event<[number]>;
    function create(tab: { url: string; active: boolean }): Promise<Tab>;
    function get(id: number): Promise<Tab>;
    function query(filter: { active: boolean }): Promise<Tab[]>;
    function update(id: number, change: { active: boolean }): Promise<Tab>;
    function remove(id: number): Promise<void>;
  }

  namespace webNavigation {
    const onCreatedNavigationTarget: Event<[{ sourceTabId: number; tabId: number; url: string }]>;
  }

  namespace windows {
    function getAll(filter: { windowTypes: string[] }): Promise<object[]>;
    function create(window: { url: string; focused: boolean }): Promise<{ tabs: Tab[] }>;
    function update(id: number, change: { focused: boolean }): Promise<object>;
  }

  export { runtime, alarms, debugging as debugger, downloads, tabs, webNavigation, windows };
}
