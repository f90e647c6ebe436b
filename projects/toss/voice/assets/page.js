// The server holds the state and saves it. This page shows it, and sends sound and keys. Labels are only ever text nodes.
const HINTS = {
  words: 'Say each word, with a pause after it.',
  letters: 'Spell each word, with a pause after it.',
  nato: 'Spell each word as alpha, bravo, charlie, with a pause after it.',
};
const COMMAND_KEYS = { ArrowRight: 'next', ArrowLeft: 'back', u: 'undo', a: 'accept', e: 'empty' };

const byId = (id) => document.getElementById(id);
const socket = new WebSocket(new URL('socket', location.href.replace(/^http/, 'ws')));
const send = (action) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(action));
let state = null;
let selected = 0;
let fixing = null; // the word that the text box will replace
let typingFor = null; // the photo that was shown when the typing began
let microphone = null;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function edit(place, text) {
  send({ action: 'edit', photo: state.index, place, old: state.words[place].text, text });
}

function startFixing(place) {
  fixing = { action: 'edit', photo: state.index, place, old: state.words[place].text };
  byId('text').value = fixing.old;
  byId('text').focus();
  byId('text').select();
}

function stopTyping() {
  fixing = typingFor = null;
  byId('text').value = '';
}

function showWords() {
  byId('words').replaceChildren(...(state.words ?? []).map((word, place) => {
    const item = element('li', '');
    item.classList.toggle('selected', place === selected);
    item.append(element('b', word.text));
    item.onclick = () => { selected = place; showWords(); };
    item.ondblclick = () => startFixing(place);
    (place === selected ? word.alternatives ?? [] : []).slice(0, 9).forEach((text, number) => {
      const button = element('button', `${number + 1} ${text}`);
      button.onclick = () => edit(place, text);
      item.append(button);
    });
    return item;
  }));
  document.querySelector('.selected')?.scrollIntoView({ block: 'nearest' });
}

socket.onmessage = ({ data }) => {
  const previous = state;
  state = JSON.parse(data);
  const count = state.words?.length ?? 0;
  const moved = previous?.index !== state.index;
  if (moved) byId('photo').src = `photos/${state.index}`;
  if (moved || count > (previous.words?.length ?? 0) || selected >= count) selected = count - 1;
  byId('name').textContent = `${state.index + 1} / ${state.total}  ${state.name}`;
  Object.assign(byId('progress'), { max: state.total, value: state.labelled });
  const pace = state.seconds_per_photo === null ? '' : ` · ${state.seconds_per_photo.toFixed(1)} s a photo`;
  byId('counts').textContent = `${state.labelled} labelled${pace}`;
  if (state.message) byId('message').textContent = state.message + (state.waiting ? ` (${state.waiting} more to come)` : '');
  byId('hint').textContent = state.words?.length === 0 ? 'Marked as having no words.' : HINTS[state.style];
  byId('draft').textContent = state.draft ? state.draft.join('  ·  ') || 'It found no words.' : 'Reading…';
  showWords();
};

socket.onclose = () => {
  if (microphone) toggleMicrophone();
  byId('message').textContent = 'The server has stopped. The words shown are saved. Start it again to go on.';
};

async function toggleMicrophone() {
  if (microphone) {
    microphone.stream.getTracks().forEach((track) => track.stop());
    microphone.context.close();
    microphone = null;
    send({ action: 'microphone', rate: 0 });
  } else {
    byId('listen').disabled = true;
    try {
      // Whisper does better on the plain sound than on what a browser filters for calls.
      const audio = { channelCount: 1, echoCancellation: false, noiseSuppression: false };
      const context = new AudioContext();
      await context.audioWorklet.addModule('microphone.js');
      const stream = await navigator.mediaDevices.getUserMedia({ audio });
      const node = new AudioWorkletNode(context, 'microphone', { numberOfOutputs: 0 });
      send({ action: 'microphone', rate: context.sampleRate });
      node.port.onmessage = ({ data }) => socket.readyState === WebSocket.OPEN && socket.send(data);
      context.createMediaStreamSource(stream).connect(node);
      microphone = { stream, context };
      byId('message').textContent = 'Listening.';
    } catch (error) {
      byId('message').textContent = `There is no microphone (${error.message}). The keyboard still works.`;
    }
    byId('listen').disabled = false;
  }
  byId('listen').textContent = microphone ? 'Stop listening' : 'Start listening';
  byId('listen').classList.toggle('on', microphone !== null);
}

byId('listen').onclick = toggleMicrophone;
byId('text').oninput = () => { typingFor ??= state.index; };
for (const button of document.querySelectorAll('[data-command]')) {
  button.onclick = () => send({ action: button.dataset.command });
}

byId('form').onsubmit = (event) => {
  event.preventDefault();
  if (socket.readyState !== WebSocket.OPEN) return;
  send({ ...(fixing ?? { action: 'add', photo: typingFor ?? state.index }), text: byId('text').value });
  if (fixing || !byId('text').value) byId('text').blur();
  stopTyping();
};

document.onkeydown = (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.target === byId('text')) {
    if (key === 'Escape') { stopTyping(); byId('text').blur(); }
    return;
  }
  if (!state || event.ctrlKey || event.metaKey || event.altKey) return;
  const word = state.words?.[selected];
  if (key in COMMAND_KEYS) send({ action: COMMAND_KEYS[key] });
  else if (key === 'm') byId('listen').click();
  else if (key === 't') byId('text').focus();
  else if (word && (key === 'ArrowUp' || key === 'ArrowDown')) {
    selected = (selected + state.words.length + (key === 'ArrowUp' ? -1 : 1)) % state.words.length;
    document.activeElement.blur();
    showWords();
  } else if (word && key === 'Enter' && event.target.tagName !== 'BUTTON') startFixing(selected);
  else if (word && (key === 'Delete' || key === 'Backspace')) edit(selected, '');
  else if (word?.alternatives?.[Number(key) - 1]) edit(selected, word.alternatives[Number(key) - 1]);
  else return;
  event.preventDefault();
};
